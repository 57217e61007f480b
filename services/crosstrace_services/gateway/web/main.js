// Chooses the view from the address, and signs in and out.

import { get, may, session } from "./api.js";
import { assignmentView, assignmentsView } from "./assignments.js";
import { checksView } from "./checks.js";
import { button, checkbox, complain, field, h, present, reporting } from "./dom.js";
import { libraryView } from "./library.js";
import { privacyView } from "./privacy.js";
import { reportView } from "./report.js";

const SECTIONS = [["checks", "Checks", "submit"], ["assignments", "Assignments", "review"], ["library", "Library", "review"], ["privacy", "Privacy", "admin"]];
const view = document.getElementById("view");
let latest = 0;

function chosen(section, id, version) {
  if (section === "checks" && id) return reportView(encodeURIComponent(id), version, draw);
  if (section === "assignments") return id ? assignmentView(id, draw) : assignmentsView();
  if (section === "library") return libraryView(session.isBlind);
  return section === "privacy" ? privacyView() : checksView();
}

function signIn() {
  async function onsubmit({ target }) {
    const key = target.elements.key.value.trim();
    if (!/^[!-~]+$/.test(key)) throw new Error("that is not an API key");
    session.key = key;
    await draw();
  }
  return h("div", { class: "narrow" }, h("h1", {}, "Sign in"),
    h("form", { onsubmit },
      field("API key", { name: "key", type: "password", required: true, autocomplete: "current-password" }),
      h("button", { class: "main" }, "Sign in"),
      h("p", { class: "quiet" }, "Your administrator makes one with ", h("code", {}, "crosstrace keys create"), ".")));
}

function menu(section) {
  const links = SECTIONS.filter(([, , role]) => may(role)).map(([path, text]) =>
    h("a", { href: `#/${path}`, "aria-current": path === section && "page" }, text));
  const blind = checkbox("Blind view", {
    id: "blind", checked: session.isBlind || session.me.is_blind, disabled: session.me.is_blind,
    onchange: ({ target }) => ((session.isBlind = target.checked), draw("#blind")),
  });
  return [links, may("review") && blind, button("Sign out", () => ((session.key = session.me = null), draw()))];
}

/** With `focus`, a selector, the page is drawn again where it stands. */
async function draw(focus) {
  const turn = ++latest;
  let section = "checks", parts = [];
  try {
    const path = location.hash.split("/").slice(1).map(decodeURIComponent);
    section = path[0] ?? section;
    if (session.key) session.me ??= await get("me");
    if (session.me) parts = await chosen(...path);
  } finally {
    if (turn === latest) {
      document.getElementById("menu").replaceChildren(...present(session.me ? menu(section) : []));
      view.replaceChildren(...present(session.me ? parts : [signIn()]));
      document.title = [view.querySelector("h1")?.textContent, "Crosstrace"].filter(Boolean).join(" · ");
      (document.querySelector(focus ?? "[name=key]") ?? view).focus({ preventScroll: !focus });
      if (!focus) scrollTo(0, 0);
    }
  }
}

addEventListener("hashchange", reporting(() => (complain(""), draw())));
reporting(draw)();
