// Lets an admin enable and disable the methods that have an index of their own.

import { call, get } from "./api.js";
import { announce, ask, button, h } from "./dom.js";
import { pagedTable } from "./table.js";
import { watcher } from "./upload.js";

const isBuilding = (method) => method.is_enabled && method.sources_left > 0 && !method.error;

function workLeft({ sources_left: sources, estimated_seconds: seconds }) {
  const [amount, unit] = seconds < 7200 ? [Math.ceil(seconds / 60), "minute"] : [Math.round(seconds / 3600), "hour"];
  const time = amount.toLocaleString("en", { style: "unit", unit, unitDisplay: "long" });
  return sources ? `${sources.toLocaleString()} source${sources > 1 ? "s" : ""}, about ${time} of one core` : "Nothing";
}

export async function methodsView() {
  async function change(method, action) {
    const effect = action === "Disable"
      ? "Its index is deleted, and its unfinished checks are cancelled."
      : `Left to index: ${workLeft(method).toLowerCase()}. Its checks wait until that is done.`;
    if (!(await ask(`${action} ${method.name}?`, action, h("p", {}, effect)))) return;
    await call(action === "Disable" ? "DELETE" : "PUT", `methods/${method.name}`);
    await watch();
    list.element.querySelector(`[data-id="${method.name}"]`).focus();
    announce(action === "Disable" ? "Disabled" : "Enabled");
  }

  const act = (method, action) =>
    button(action, () => change(method, action), { "aria-label": `${action} ${method.name}`, "data-id": method.name });
  const list = pagedTable("Methods", [
    { title: "Method", show: (method) => method.name },
    { title: "State", show: (method) => (isBuilding(method) ? "Building its index" : method.is_enabled ? "Enabled" : "Disabled") },
    { title: "Left to index", show: (method) => (method.error ? h("span", { class: "failed" }, method.error) : workLeft(method)) },
    { title: "Action", show: (method) => [method.error && act(method, "Retry"), " ", act(method, method.is_enabled ? "Disable" : "Enable")] },
  ], async () => {
    const { items } = await get("methods");
    return { items: items.filter((each) => each.has_own_index), next: null };
  });
  const watch = watcher(list.element, async () => (await list.load()).some(isBuilding));
  await watch();
  return h("section", {}, h("h2", {}, "Published methods"), list.element);
}
