// Shows the gateway's own HTML report, and adds a reviewer's controls to it.

import { call, download, may, session } from "./api.js";
import { announce, ask, button, checkbox, h, percent } from "./dom.js";

const RULES = {
  quotation: "Quotations", bibliography: "Bibliography", template: "Template",
  own_draft: "Own drafts", stock: "Stock wording", small: "Small matches",
};

let areRulesOpen = false;
/** The checks whose passages have been translated at this reviewer's request. */
const translated = new Set();

export async function reportView(id, version, redraw) {
  const path = `checks/${id}/report`, query = { version, blind: session.isBlind, translate: translated.has(id) };
  const html = await (await call("GET", path, { query: { ...query, format: "html" } })).text();
  // From <body> on, since the page has the style sheet already and allows none inline.
  const page = new DOMParser().parseFromString(html.slice(html.indexOf("<body>")), "text/html");
  const main = page.querySelector("main"), state = JSON.parse(main.dataset.state);
  const report = h("div", { class: "report", onclick: follow }, [...main.children]);

  async function decide(decision, focus) {
    const changed = await (await call("POST", `checks/${id}/decisions`, { json: decision })).json();
    await redraw(focus);
    announce(`The similarity is now ${percent(changed.similarity)}`);
  }

  if (may("review")) {
    for (const element of report.querySelectorAll("[data-match]")) {
      const subject = { match: element.dataset.match }, label = `match ${element.id.slice(1)}`;
      element.querySelector("header").append(toggle(element, label, subject, decide));
    }
    report.querySelectorAll("[data-source]").forEach((element, at) =>
      element.append(toggle(element, `source ${at + 1}`, { source: element.dataset.source }, decide)));
  }
  const save = (format) => button(format.toUpperCase(), () =>
    download(path, { ...query, format, export: format }, `report-${id}.${format}`),
    { "aria-label": `Download as ${format.toUpperCase()}` });
  const tools = h("div", { class: "tools" },
    h("div", { class: "row" },
      "Download", ["pdf", "html", "csv", "json"].map(save),
      state.versions > 1 && versions(id, state),
      may("review") && translation(id, redraw),
      may("review") && checkbox("Hold for an open case", {
        id: "hold", checked: state.is_held,
        async onchange({ target }) {
          await call(target.checked ? "PUT" : "DELETE", `checks/${id}/hold`).finally(() => redraw("#hold"));
        },
      })),
    may("review") && rules(state, decide));
  const isOld = state.version < state.versions;
  return [tools, isOld && h("p", { class: "notice warning" }, "This is an earlier version. Later submissions have added matches."), report];
}

/** The page's address names the view, so links inside the report move the focus instead. */
function follow(event) {
  const target = event.target.closest("a[href^='#']")?.hash.slice(1) ?? event.target.dataset.to;
  if (!target) return;
  event.preventDefault();
  document.getElementById(target)?.focus({ preventScroll: true });
  document.getElementById(target)?.scrollIntoView();
}

function toggle(element, label, subject, decide) {
  const excluded = !element.classList.contains("is-excluded"), action = excluded ? "Exclude" : "Count";
  const id = `decide-${subject.match ?? subject.source}`;
  return button(action, async () => {
    const note = h("label", {}, "Note, shown in the report", h("input", { name: "note", maxlength: 2000 }));
    const given = await ask(`${action} ${label}`, action, note);
    if (given) await decide({ ...subject, excluded, note: given.note || null }, `#${id}`);
  }, { id, "aria-label": `${action} ${label}` });
}

function translation(id, redraw) {
  const progress = h("span", { class: "quiet", role: "status" });
  async function onchange({ target }) {
    translated.delete(id);
    try {
      while (target.checked && target.isConnected) {
        progress.textContent = "Translating…";
        const { is_ready: isReady } = await (await call("POST", `checks/${id}/translation`)).json();
        if (isReady && translated.add(id)) break;
        await new Promise((resolve) => setTimeout(resolve, 1000));
      }
    } finally {
      if (target.isConnected) await redraw("#translate");
    }
  }
  return [checkbox("Machine translation", { id: "translate", checked: translated.has(id), onchange }), progress];
}

function versions(id, state) {
  const options = Array.from({ length: state.versions }, (_, at) =>
    h("option", { selected: at + 1 === state.version }, String(at + 1)));
  return h("label", { class: "check" }, "Version",
    h("select", { id: "version", onchange: ({ target }) => (location.hash = `#/checks/${id}/${target.value}`) }, options));
}

function rules(state, decide) {
  const boxes = Object.entries(RULES).map(([rule, text]) => checkbox(text, {
    id: `rule-${rule}`, checked: !state.rules_off.includes(rule),
    onchange: ({ target }) => decide({ rule, excluded: target.checked }, `#rule-${rule}`),
  }));
  const words = h("input", {
    id: "words", type: "number", min: 0, max: 10000, value: state.small_words,
    onchange: ({ target }) => decide({ rule: "small", words: Number(target.value) }, "#words"),
  });
  return h("details", { open: areRulesOpen, ontoggle: ({ target }) => (areRulesOpen = target.open) },
    h("summary", {}, "What is excluded by rule"),
    h("div", { class: "row" }, boxes, h("label", { class: "check" }, "Small is under", words, "words")));
}
