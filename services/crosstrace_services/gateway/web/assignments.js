// The list of assignments, and one assignment's checks.

import { download, get, session } from "./api.js";
import { COLUMNS, assignmentLink, isUnfinished } from "./checks.js";
import { button, h, name } from "./dom.js";
import { graph, languageName } from "./graph.js";
import { table } from "./table.js";

export async function assignmentsView() {
  const list = table("Assignments", [
    { title: "Assignment", value: (each) => each.name, show: (each) => assignmentLink(each.name) },
    { title: "Checks", value: (each) => each.checks, show: (each) => each.checks },
  ], { empty: "None yet. An assignment appears here with the first check that names it." });
  list.fill((await get("assignments")).items);
  return [h("h1", {}, "Assignments"), list.element];
}

export async function assignmentView(title, redraw) {
  const path = `assignments/${encodeURIComponent(title)}`, blind = session.isBlind;
  const { checks, links } = await get(path, { blind });
  const others = new Map(checks.map((check) => [check.id, 0]));
  for (const id of links.flatMap((link) => link.checks)) others.set(id, others.get(id) + 1);
  const language = (check) => (check.figures ? languageName(check.figures.language) : "");
  const list = table("Submissions", [
    COLUMNS.name, COLUMNS.similarity, COLUMNS.author,
    { title: "Language", value: language, show: language },
    { title: "Shares text with", value: (check) => others.get(check.id), show: (check) => others.get(check.id) },
    COLUMNS.remarks, COLUMNS.received,
  ]);
  list.fill(checks.toSorted((a, b) => COLUMNS.similarity.value(b) - COLUMNS.similarity.value(a)));
  const waiting = checks.filter(isUnfinished).length, unkept = checks.filter((check) => !check.is_kept).length;
  return [
    h("h1", {}, "Assignment ", name(title)),
    h("div", { class: "row" },
      button("Download CSV", () => download(path, { format: "csv", blind }, "assignment.csv")),
      waiting > 0 && button(`Refresh: ${waiting} still being checked`, () => redraw())),
    list.element,
    h("h2", {}, "Who shares text with whom"),
    unkept > 0 && h("p", { class: "notice warning" }, `${unkept} of ${checks.length} were not kept, and so were not compared with one another.`),
    graph(checks, links),
  ];
}
