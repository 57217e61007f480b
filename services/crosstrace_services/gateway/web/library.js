// Lists, adds and removes sources and templates.

import { call, get, may } from "./api.js";
import { announce, ask, button, checkbox, field, h, name } from "./dom.js";
import { languageName } from "./graph.js";
import { methodsView } from "./methods.js";
import { pagedTable } from "./table.js";
import { dropZone, watcher } from "./upload.js";

const ROLES = { reference: "Sources", template: "Templates", submission: "Kept submissions" };

export async function libraryView(isBlind) {
  const roles = Object.entries(ROLES).filter(([role]) => !isBlind || role !== "submission");
  const role = h("select", { onchange: () => list.load() }, roles.map(([value, text]) => h("option", { value }, text)));
  const wanted = h("input", { type: "search", onchange: () => list.load() });

  async function remove(source) {
    const effect = h("p", {}, "Reports keep their matches with it, without its name and text.");
    if (!(await ask(["Remove ", name(source.name), "?"], "Remove", effect))) return;
    await call("DELETE", `sources/${source.id}`);
    await list.load();
    role.focus();
    announce("Removed");
  }

  const list = pagedTable("Library", [
    { title: "Name", show: (source) => [name(source.name), source.title && h("div", { class: "quiet" }, name(source.title))] },
    { title: "Author", show: (source) => name(source.author) },
    { title: "Assignment", show: (source) => name(source.assignment) },
    { title: "Language", show: (source) => languageName(source.language) },
    { title: "Characters", show: (source) => source.characters.toLocaleString() },
    may("admin") && {
      title: "Action",
      show: (source) => button("Remove", () => remove(source), { "aria-label": `Remove ${source.name}`, "data-id": source.id }),
    },
  ].filter(Boolean), async (after) => {
    const { items, next } = await get("sources", { after, role: role.value, name: wanted.value, limit: 1000 });
    return { items: items.toSorted((one, other) => one.name.localeCompare(other.name)), next };
  }, "Nothing here.");
  await list.load();
  return [
    h("h1", {}, "Library"),
    may("admin") && adding(list, role),
    h("div", { class: "row" }, h("label", {}, "Show", role), h("label", {}, "With exactly this name", wanted)),
    list.element,
    may("admin") && await methodsView(),
  ];
}

function adding(list, role) {
  const pending = new Set(), progress = h("p", { role: "status" }), faults = h("ul", { class: "failed" });
  const form = h("form", { class: "row", onsubmit() {} },
    field("Title", { name: "title", placeholder: "Optional" }),
    field("Author", { name: "author", placeholder: "Optional" }),
    field("URL", { name: "url", placeholder: "Optional" }),
    field("Assignment", { name: "assignment", placeholder: "For a template" }),
    checkbox("It is the assignment's template", { name: "template", value: "true" }));

  async function report(batch) {
    for (let after = ""; after !== null;) {
      const page = await get("jobs", { batch, after, limit: 1000 });
      for (const job of page.items) {
        const fault = job.error ? `was not added: ${job.error.detail}` : job.unchecked.length && `was added in part: ${job.unchecked[0].detail}`;
        if (fault) faults.append(h("li", {}, name(job.name), ` ${fault}`));
      }
      after = page.next;
    }
  }

  const watch = watcher(progress, async () => {
    let left = 0;
    for (const id of [...pending]) {
      const { queued, running } = await get(`batches/${id}`);
      left += queued + running;
      if (!queued && !running && pending.delete(id)) await report(id);
    }
    progress.textContent = left ? `Adding: ${left} to go.` : "";
    await list.load();
    return pending.size > 0;
  });
  const sent = ({ id }) => {
    role.value = form.elements.template.checked ? "template" : "reference";
    pending.add(id);
    return watch();
  };
  return [form, dropZone("Drop sources here: documents, a ZIP or JSON Lines.", form, "source", sent), progress, faults];
}
