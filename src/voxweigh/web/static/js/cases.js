// The list of cases, and making a new one.

import { request, url } from "./api.js";
import { $, fill, h } from "./dom.js";
import { state } from "./store.js";

export function showCases() {
  const { cases, folder } = state.workspace;
  $("#workspace-folder").textContent = folder;
  $("#no-cases").hidden = cases.length > 0;
  fill($("#case-list"), cases, () => cases.map(entry));
}

function entry({ name, changed }) {
  const when = new Date(changed).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return h(
    "li",
    {},
    h("a.grow", { href: `#${encodeURIComponent(name)}` }, name),
    h("span.hint", {}, when),
  );
}

$("#new-case").onsubmit = async (event) => {
  event.preventDefault();
  const form = event.target;
  const { name } = await request("POST", url("cases"), { reference: form.reference.value });
  form.reset();
  $("#alert").hidden = true;
  location.hash = encodeURIComponent(name);
};
