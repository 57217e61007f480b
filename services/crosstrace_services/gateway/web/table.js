// A table that sorts, and shows its rows a hundred at a time.

import { announce, button, h } from "./dom.js";

const STEP = 100;

/** A column has a `title`, a `show` and, if it sorts, a `value`. `more` fetches further rows. */
export function table(label, columns, { more = null, empty = "None yet." } = {}) {
  let rows = [], sortBy = null, shown = STEP, descending = true, hasMore = false;
  const body = h("tbody"), nothing = h("p", { class: "quiet" }, empty);
  const heads = columns.map((column) => h("th", { scope: "col" },
    column.value ? button(column.title, () => sort(column)) : column.title));
  const frame = h("div", { class: "scroll", role: "region", "aria-label": label, tabindex: 0 },
    h("table", { class: "list" }, h("thead", {}, h("tr", {}, heads)), body));
  const further = button("Show more", async () => {
    shown += STEP;
    if (hasMore && rows.length < shown) await more();
    draw();
  });

  function sort(column) {
    descending = sortBy === column ? !descending : typeof column.value(rows[0]) === "number";
    sortBy = column;
    draw();
    announce(`Sorted by ${column.title}`);
  }

  function draw() {
    const compare = (one, other) => {
      const [a, b] = [sortBy.value(one), sortBy.value(other)];
      return (typeof a === "number" ? a - b : a.localeCompare(b, undefined, { numeric: true })) * (descending ? -1 : 1);
    };
    const focused = body.contains(document.activeElement) && document.activeElement.dataset.id;
    body.replaceChildren(...(sortBy ? rows.toSorted(compare) : rows).slice(0, shown).map((row) =>
      h("tr", {}, columns.map((column) => h("td", {}, column.show(row))))));
    if (focused) body.querySelector(`[data-id="${CSS.escape(focused)}"]`)?.focus();
    heads.forEach((head, at) => (head.ariaSort = columns[at] === sortBy ? (descending ? "descending" : "ascending") : null));
    further.hidden = rows.length <= shown && !hasMore;
    frame.hidden = !rows.length;
    nothing.hidden = rows.length > 0;
  }

  return {
    element: h("div", {}, frame, nothing, h("p", {}, further)),
    fill(given, isPartial = false) {
      [rows, hasMore] = [given, isPartial];
      draw();
    },
  };
}

/** A table of a list that the gateway gives in pages. `load` fetches the first again. */
export function pagedTable(label, columns, fetchPage, empty) {
  let items = [], next = null;
  async function load(after = null) {
    const page = await fetchPage(after);
    const fresh = after ? [...items, ...page.items] : page.items;
    const isSame = items.length && JSON.stringify(fresh) === JSON.stringify(items);
    [items, next] = [fresh, page.next];
    if (!isSame) list.fill(items, next !== null);
    return items;
  }
  const list = table(label, columns, { more: () => load(next), empty });
  return { element: list.element, load };
}
