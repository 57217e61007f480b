// Draws each group of submissions that share text as a ring, with its links also in words.

import { h, name, percent, svg } from "./dom.js";

const WIDTH = 340, MOST_LABELLED = 10, MOST_DRAWN = 1500, MOST_LISTED = 6;
const languages = new Intl.DisplayNames("en", { type: "language" });

export const languageName = (code) => languages.of(code);

export function graph(checks, links) {
  if (!links.length) return h("p", { class: "quiet" }, "No two submissions share text.");
  const byId = new Map(checks.map((check) => [check.id, check]));
  return [
    h("p", { class: "quiet" }, "A thicker line is more shared text, and a dashed one is translated. A line does not say who wrote first."),
    h("div", { class: "groups" }, groups(links).map((group) => figure(group, byId))),
  ];
}

/** The links of each connected group, in the order of their strongest. */
function groups(links) {
  const parents = new Map();
  const root = (id) => {
    let top = id;
    while (parents.has(top)) top = parents.get(top);
    if (top !== id) parents.set(id, top);
    return top;
  };
  for (const link of links) {
    const [one, other] = link.checks.map(root);
    if (one !== other) parents.set(one, other);
  }
  return [...Map.groupBy(links, (link) => root(link.checks[0])).values()];
}

function figure(links, byId) {
  const ids = [...new Set(links.flatMap((link) => link.checks))], isLabelled = ids.length <= MOST_LABELLED;
  const height = ids.length === 2 ? 80 : 250;
  const places = new Map(ids.map((id, at) => {
    const angle = 2 * Math.PI * at / ids.length + (ids.length === 2 ? Math.PI : -Math.PI / 2);
    return [id, [WIDTH / 2 + 110 * Math.cos(angle), height / 2 + 88 * Math.sin(angle)]];
  }));
  const lines = links.slice(0, MOST_DRAWN).map(({ checks, shares, is_translated: isTranslated }) => {
    const [[x1, y1], [x2, y2]] = checks.map((id) => places.get(id));
    const width = isLabelled ? 1 + 6 * Math.max(...shares) : 0.4;
    return svg("line", { x1, y1, x2, y2, "stroke-width": width, class: isTranslated && "is-translated" });
  });
  const nodes = ids.map((id) => {
    const [x, y] = places.get(id), check = byId.get(id), label = [...(check.author ?? check.name)];
    return svg("g", {}, svg("title", {}, check.name), svg("circle", { cx: x, cy: y, r: isLabelled ? 14 : 5 }),
      isLabelled && svg("text", { x, y: y + 4, class: "code" }, check.figures?.language),
      isLabelled && svg("text", { x, y: y + (y < height / 2 - 1 ? -20 : 28) }, label.length > 18 ? `${label.slice(0, 17).join("")}…` : label.join("")));
  });
  const side = (link, at) => [
    h("a", { href: `#/checks/${link.checks[at]}` }, name(byId.get(link.checks[at]).name)),
    ` (${percent(link.shares[at])})`,
  ];
  const item = (link) => h("li", {}, side(link, 0), " and ", side(link, 1), link.is_translated && ", across languages");
  const rest = links.slice(MOST_LISTED);
  const more = h("details", { ontoggle: () => more.lastChild.replaceChildren(...rest.slice(0, MOST_DRAWN).map(item)) },
    h("summary", {}, `${rest.length} more links`), h("ul"));
  return h("div", { class: "group" },
    svg("svg", { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": `${ids.length} submissions that share text` }, lines, nodes),
    h("ul", {}, links.slice(0, MOST_LISTED).map(item)), rest.length > 0 && more);
}
