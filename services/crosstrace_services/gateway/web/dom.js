// Builds elements. Every string becomes a text node or an attribute, and never markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), reporting(value));
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

export const present = (children) => children.flat(2).filter((child) => child || child === 0);
export const h = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Wraps work so that a failure is shown, and the last one is cleared. */
export function reporting(work) {
  return async (...given) => {
    try {
      if (given[0]?.type === "submit") given[0].preventDefault();
      if (["submit", "click", "change"].includes(given[0]?.type)) complain("");
      await work(...given);
    } catch (error) {
      complain(error.message[0].toUpperCase() + error.message.slice(1));
    }
  };
}

export const complain = (text) => (document.getElementById("problem").textContent = text);
export const announce = (text) => (document.getElementById("status").textContent = text);

export const name = (text) => h("bdi", {}, text);
export const button = (text, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, text);
export const field = (text, attributes) => h("label", {}, text, h("input", attributes));
export const checkbox = (text, attributes) =>
  h("label", { class: "check" }, h("input", { type: "checkbox", ...attributes }), text);

// Rounds ties to even, as the reports do.
const tenths = new Intl.NumberFormat("en", {
  minimumFractionDigits: 1, maximumFractionDigits: 1, roundingMode: "halfEven",
});
export const percent = (share) => `${tenths.format((share * 100).toFixed(20))}%`;
export const moment = (iso) =>
  h("time", { datetime: iso }, new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }));

/** Asks for a confirmation. Resolves to the form's values, or to null if it is cancelled. */
export function ask(title, action, ...body) {
  const form = h("form", { method: "dialog" }, h("h2", { id: "question" }, title), body,
    h("div", { class: "row" },
      h("button", { class: "main", value: "yes" }, action),
      button("Cancel", () => dialog.close())));
  const dialog = h("dialog", { "aria-labelledby": "question" }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue === "yes" ? Object.fromEntries(new FormData(form)) : null);
  }));
}
