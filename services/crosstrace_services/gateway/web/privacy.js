// Retention, erasure and the audit log.

import { call, get } from "./api.js";
import { ask, field, h, moment, name } from "./dom.js";
import { pagedTable } from "./table.js";

export async function privacyView() {
  const log = pagedTable("Audit log", [
    { title: "Time", show: (entry) => moment(entry.at) },
    { title: "Who", show: (entry) => name(entry.holder) },
    { title: "Action", show: (entry) => entry.action.replace("_", " ") },
    { title: "Subject", show: (entry) => name(entry.subject) },
    { title: "Detail", show: (entry) => entry.detail },
  ], (after) => get("audit", { after }));
  const [{ days }] = await Promise.all([get("retention"), log.load()]);

  /** A form with one field, whose action needs a confirmation. */
  function control(input, action, warning, act) {
    const outcome = h("p", { role: "status" });
    async function onsubmit({ target }) {
      const { value } = target.elements[0];
      outcome.textContent = "";
      if (!(await ask(`${action}?`, action, h("p", {}, warning(value))))) return;
      outcome.textContent = await act(value).finally(() => log.load());
    }
    return [h("form", { class: "row", onsubmit }, input, h("button", {}, action)), outcome];
  }

  return [
    h("h1", {}, "Privacy"),
    h("h2", {}, "Retention"),
    h("p", {}, "Left empty, kept submissions stay and other checks go after 180 days."),
    control(
      field("Days after a check", { type: "number", min: 1, max: 36500, value: days }), "Set retention",
      (value) => (value ? `Checks older than ${value} days, kept ones too, will be deleted unless they are held.` : "The default will apply."),
      async (value) => (await call("PUT", "retention", { json: { days: value ? Number(value) : null } }), "Saved.")),
    h("h2", {}, "Erasure"),
    control(
      field("Author", { required: true }), "Erase",
      (value) => ["All submissions, reports and sources of ", name(value), " will be deleted for good."],
      async (author) => {
        const { erased } = await (await call("POST", "erasures", { json: { author } })).json();
        return erased.length ? `Erased: ${erased.length}.` : "Nothing has this author.";
      }),
    h("h2", {}, "Audit log"), log.element,
  ];
}
