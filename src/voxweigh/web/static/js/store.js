// The open case, as the server last told it. Requests go one at a time, so they keep their order.

import { request, url } from "./api.js";
import { $ } from "./dom.js";

const POLL_MILLISECONDS = 400;

export const state = { workspace: null, view: null, route: {} };
const listeners = [];
let queue = Promise.resolve();
let unsaved = 0;
let polling;

export const subscribe = (listener) => listeners.push(listener);
export const publish = () => listeners.forEach((listener) => listener());
export const caseUrl = (...parts) => url("cases", state.route.name, ...parts);
export const link = (...parts) =>
  `#${[state.route.name, ...parts].map(encodeURIComponent).join("/")}`;
export const isBusy = (work) => Boolean(work) && work.state !== "failed";
export const refresh = () => enqueue("GET", caseUrl());

/** Send a change, and show the case as it then is. Gives whether the server took it. */
export async function save(method, path, body) {
  unsaved += 1;
  $("#saved").textContent = "Saving…";
  $("#alert").hidden = true;
  const isSaved = await enqueue(method, path, body);
  unsaved -= 1;
  if (!unsaved) {
    $("#saved").textContent = isSaved ? "Saved" : "Not saved";
    publish();
  }
  return isSaved;
}

export function complain(error) {
  $("#alert span").textContent = error.message;
  $("#alert").hidden = false;
}

function enqueue(method, path, body) {
  queue = queue
    .then(() => request(method, path, body))
    .then(accept, (error) => (complain(error), false));
  return queue;
}

function accept(view) {
  if (view.name !== state.route.name) return true;
  state.view = view;
  if (!unsaved) queueMicrotask(publish); // An older answer must not undo a newer edit on the page.
  clearTimeout(polling);
  const isWorking = (each) =>
    isBusy(each.work) || isBusy(each.speakers_work) || each.is_assessing_whole;
  if (isBusy(view.comparison) || view.recordings.some(isWorking)) {
    polling = setTimeout(() => state.view && refresh(), POLL_MILLISECONDS);
  }
  return true;
}

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
addEventListener("focus", () => state.view && refresh()); // Another tab may have changed the case.
$("#alert button").onclick = () => ($("#alert").hidden = true);
