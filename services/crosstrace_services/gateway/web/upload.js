// A place to drop or choose files. Each is sent by itself, so a bad one stops no other.

import { call } from "./api.js";
import { announce, h, name } from "./dom.js";

/** `form` has the other fields. `sent` is called with each file's batch. */
export function dropZone(text, form, kind, sent) {
  const input = h("input", { type: "file", multiple: true, onchange: () => send([...input.files]) });
  const progress = h("p", { class: "quiet" }), refused = h("ul", { class: "failed" });
  const over = (isOver) => (event) => {
    event.preventDefault();
    zone.classList.toggle("is-over", isOver);
  };
  const zone = h("label", {
    class: "drop", ondragover: over(true), ondragleave: over(false),
    ondrop: (event) => (over(false)(event), send([...event.dataTransfer.files])),
  }, h("span", {}, text), input);

  async function send(files) {
    refused.replaceChildren();
    const fields = [...new FormData(form)].filter(([, value]) => value);
    for (const [at, file] of files.entries()) {
      progress.textContent = `Sending ${at + 1} of ${files.length}…`;
      const body = new FormData();
      for (const each of [...fields, ["kind", kind], ["file", file]]) body.append(...each);
      try {
        await sent(await (await call("POST", "batches", { form: body })).json());
      } catch (error) {
        refused.append(h("li", {}, name(file.name), ` was not sent: ${error.message}`));
      }
    }
    const count = files.length - refused.children.length;
    announce((progress.textContent = `Sent ${count} of ${files.length}.`));
    input.value = "";
  }

  return h("div", {}, zone, progress, h("div", { role: "alert" }, refused));
}

/** Calls `refresh` every second while it finds work unfinished and the element is on the page. */
export function watcher(element, refresh) {
  let timer;
  return async function watch() {
    clearTimeout(timer);
    const isBusy = await refresh().catch(() => true);
    clearTimeout(timer);
    if (isBusy) timer = setTimeout(() => element.isConnected && watch(), 1000);
  };
}
