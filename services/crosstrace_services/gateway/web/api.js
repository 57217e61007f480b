// Calls the gateway. The key stays in this tab, and goes when the tab is closed.

import { h } from "./dom.js";

export const session = {
  get key() { return sessionStorage.getItem("key"); },
  set key(value) { value ? sessionStorage.setItem("key", value) : sessionStorage.clear(); },
  get isBlind() { return sessionStorage.getItem("blind") === "true"; },
  set isBlind(value) { sessionStorage.setItem("blind", value); },
  /** What the key may do, once it has been accepted. */
  me: null,
};

export const may = (role) =>
  ["submit", "review", "admin"].indexOf(session.me.role) >= ["submit", "review", "admin"].indexOf(role);

export async function call(method, path, { query = {}, json, form } = {}) {
  const given = Object.entries(query).filter(([, value]) => value);
  const headers = { Authorization: `Bearer ${session.key}` };
  if (json) headers["Content-Type"] = "application/json";
  const request = { method, headers, body: json ? JSON.stringify(json) : form };
  const answer = await fetch(`v1/${path}?${new URLSearchParams(given)}`, request).catch(() => {
    throw new Error("the gateway is not answering");
  });
  if (answer.ok) return answer;
  if (answer.status === 401) session.key = session.me = null;
  const problem = await answer.json().catch(() => ({}));
  throw new Error(problem.detail ?? `the gateway answered ${answer.status}`);
}

export const get = async (path, query) => (await call("GET", path, { query })).json();

export async function download(path, query, fileName) {
  const href = URL.createObjectURL(await (await call("GET", path, { query })).blob());
  h("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
