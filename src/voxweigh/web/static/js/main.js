// Which screen is shown. The address ends in #case/step/item.

import { request, url } from "./api.js";
import { showCases } from "./cases.js";
import { showCompare } from "./compare.js";
import { showDetails } from "./details.js";
import { $, $$ } from "./dom.js";
import { showRecording } from "./recording.js";
import { showResult } from "./result.js";
import { showSidebar } from "./sidebar.js";
import { complain, isBusy, link, publish, refresh, state, subscribe } from "./store.js";

const STEPS = {
  recordings: showSidebar,
  details: showDetails,
  compare: showCompare,
  result: showResult,
};

function show() {
  const { view, route } = state;
  const screen = route.name ? view && route.step : "cases";
  for (const section of $$("main > section")) section.hidden = section.id !== screen;
  for (const element of $$("[data-in-case]")) element.hidden = !view;
  showRecording(screen === "recordings");
  if (!view) return showCases();
  $("#case-name").textContent = view.details.reference || view.name;
  for (const step of $$("nav a")) {
    step.href = link(step.dataset.step);
    step.ariaCurrent = step.dataset.step === screen ? "page" : null;
  }
  $("[data-step=compare]").textContent = isBusy(view.comparison) ? "Comparing…" : "Compare";
  STEPS[screen]();
}

async function navigate() {
  const [name, step, item] = location.hash.slice(1).split("/").map(decodeURIComponent);
  const isAnotherCase = name !== state.route.name;
  state.route = { name, step: Object.hasOwn(STEPS, step) ? step : "recordings", item };
  if (isAnotherCase) {
    state.view = null;
    $("#saved").textContent = "";
  }
  if (isAnotherCase || step === "compare") state.workspace = await request("GET", url("workspace"));
  if (name && !state.view && !(await refresh())) location.hash = "";
  else publish();
}

subscribe(show);
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  complain(event.reason);
});
addEventListener("hashchange", navigate);
navigate();
