// Sends submissions, and lists their checks.

import { get, may, session } from "./api.js";
import { checkbox, field, h, moment, name, percent } from "./dom.js";
import { pagedTable } from "./table.js";
import { dropZone, watcher } from "./upload.js";

export const isUnfinished = (check) => ["queued", "running"].includes(check.status);
export const assignmentLink = (text) =>
  h("a", { href: `#/assignments/${encodeURIComponent(text)}` }, name(text));

function outcome(check) {
  if (check.error) return h("span", { class: "failed" }, `Not checked. ${check.error}`);
  if (!check.figures) return h("progress", { value: check.progress, "aria-label": check.status });
  const { similarity, complete } = check.figures;
  return [h("b", {}, percent(similarity)), " ", !complete && h("b", { class: "warning" }, "Incomplete")];
}

function remarks({ figures, is_held: isHeld }) {
  const flags = figures?.flags && `${figures.flags} flag${figures.flags > 1 ? "s" : ""}`;
  return [flags, figures?.versions > 1 && `version ${figures.versions}`, isHeld && "held"].filter(Boolean).join(", ");
}

export const COLUMNS = {
  name: {
    title: "Submission", value: (check) => check.name,
    show: (check) => check.figures
      ? h("a", { href: `#/checks/${check.id}`, "data-id": check.id }, name(check.name))
      : name(check.name),
  },
  // One that has no figure sorts above all that have, since it needs a look first.
  similarity: { title: "Similarity", value: (check) => check.figures?.similarity ?? 2, show: outcome },
  author: { title: "Author", value: (check) => check.author ?? "", show: (check) => name(check.author) },
  remarks: { title: "Remarks", value: remarks, show: remarks },
  received: { title: "Received", value: (check) => Date.parse(check.received_at), show: (check) => moment(check.received_at) },
};

export async function checksView() {
  const assignment = { title: "Assignment", show: ({ assignment: text }) => text && (may("review") ? assignmentLink(text) : name(text)) };
  const { name: file, similarity, author, remarks: notes, received } = COLUMNS;
  const columns = [file, similarity, author, assignment, notes, received].map((each) => ({ ...each, value: null }));
  const list = pagedTable("Checks", columns, (after) => get("checks", { after, blind: session.isBlind }));
  const watch = watcher(list.element, async () => (await list.load()).some(isUnfinished));
  const enabled = (await get("methods")).items.filter((each) => each.is_enabled);
  const form = h("form", { class: "row", onsubmit() {} },
    field("Author", { name: "author", placeholder: "Optional" }),
    field("Assignment", { name: "assignment", placeholder: "Optional", value: session.me.assignments[0] }),
    h("label", {}, "Method", h("select", { name: "method" }, enabled.map((each) => h("option", {}, each.name)))),
    checkbox("Keep, so that other submissions are compared with it", { name: "keep", value: "true" }));
  if ((await list.load()).some(isUnfinished)) setTimeout(watch, 1000);
  return [
    h("h1", {}, "Checks"), form,
    dropZone("Drop submissions here, or a ZIP of them. Fill in the fields above first.", form, "check", watch),
    list.element,
  ];
}
