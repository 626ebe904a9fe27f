// Choosing the method, and running a comparison.

import { request, url } from "./api.js";
import { $, $$, fill, h, setValue } from "./dom.js";
import { caseUrl, isBusy, link, save, state } from "./store.js";
import { badge, capitalized, chosen, counted, progress } from "./words.js";

const form = $("#method");
/** What the server said of each population, or the message of its error. */
const populations = new Map();
/** The case and its number of runs, while a comparison is watched. */
let watched = null;

export function showCompare() {
  const { name, recordings, obstacles, comparison, runs } = state.view;
  const isRunning = isBusy(comparison);
  const compared = ["questioned", "known"].flatMap((role) =>
    recordings.filter((each) => each.exhibit.role === role),
  );
  const rows = compared.map(entry);
  fill(
    $("#compared"),
    rows.map((row) => row.outerHTML),
    () => (rows.length ? rows : h("li.hint", {}, "Nothing yet.")),
  );
  showMethod();
  for (const control of form.elements) control.disabled = isRunning;
  fill($("#obstacles"), obstacles, () => obstacles.map((each) => h("li", {}, each)));
  $("#override-field").hidden =
    isRunning || !compared.some((each) => each.assessment?.several_speakers);
  fill($("#run-work"), comparison, () => comparison && progress(comparison, "Comparing"));
  $("#start").hidden = isRunning;
  $("#start").disabled = obstacles.length > 0;
  $("#cancel").hidden = !isRunning;
  if (!isRunning && watched?.name === name && runs > watched.runs) location.hash = link("result");
  watched = isRunning ? (watched ?? { name, runs }) : null;
}

function entry(recording) {
  const { exhibit, assessment } = recording;
  return h(
    "li",
    {},
    h("span.role.hint", {}, capitalized(exhibit.role)),
    h("a.grow", { href: link("recordings", exhibit.name) }, exhibit.name),
    assessment && h("span.hint", {}, chosen(assessment)),
    badge(recording),
  );
}

function showMethod() {
  const { method } = state.view;
  const { systems, default_system, populations: names } = state.workspace;
  fill(form.system, systems, () =>
    systems.map(({ name, is_ready }) =>
      h(
        "option",
        { value: name, disabled: !is_ready },
        is_ready ? name : `${name} (run: voxweigh models install campplus)`,
      ),
    ),
  );
  fill(form.population, names, () => [
    new Option("None: an indicative result", ""),
    names.map((name) => new Option(name, name)),
  ]);
  setValue(form.system, method.system ?? default_system);
  for (const name of ["population", "questioned_codecs", "known_codecs"])
    setValue(form[name], method[name]);
  $("#population-fields").hidden = !method.population;
  if (method.population && !populations.has(method.population)) describe(method.population);
  const found = populations.get(method.population);
  $("#population-note").textContent = method.population
    ? populationNote(found)
    : noPopulationNote(names);
  const columns = Object.entries(found?.columns ?? {});
  fill($("#filters"), columns, () =>
    columns.map(([column, values]) =>
      h(
        "label",
        {},
        `Rows with ${column}`,
        h(
          "select",
          { title: column },
          new Option("Any", ""),
          values.map((value) => new Option(value, value)),
        ),
      ),
    ),
  );
  for (const filter of $$("#filters select")) setValue(filter, method.where[filter.title]);
}

async function describe(name) {
  populations.set(name, {});
  const asked = request("GET", `${url("population")}?${new URLSearchParams({ name })}`);
  populations.set(name, await asked.catch((error) => ({ error: error.message })));
  if (state.view) showMethod();
}

function populationNote({ speakers, recordings, error }) {
  if (!speakers) return error ?? "Reading the list of speakers…";
  return (
    `${counted(speakers, "speaker")} in ${counted(recordings, "recording")}. They are made to sound like ` +
    "this case, and the method is calibrated and validated on them. The first time takes minutes."
  );
}

const noPopulationNote = (offered) =>
  "Without a relevant population the result is not validated for this case, and should not be offered as evidence." +
  (offered.length
    ? ""
    : ` To have one on offer, put its manifest or folder into ${state.workspace.folder}/populations.`);

form.onsubmit = (event) => event.preventDefault();
form.onchange = ({ target }) => {
  const method = Object.fromEntries(
    [...new FormData(form)].map(([name, value]) => [name, value || null]),
  );
  const filters =
    target === form.population ? [] : $$("#filters select").filter((filter) => filter.value);
  if (target === form.population) populations.clear();
  const where = Object.fromEntries(filters.map((filter) => [filter.title, filter.value]));
  save("PUT", caseUrl("method"), { ...method, where });
};
$("#run").onsubmit = async (event) => {
  event.preventDefault();
  const override = ($("#override-field").hidden ? "" : event.target.override.value.trim()) || null;
  watched = { name: state.view.name, runs: state.view.runs };
  if (await save("POST", caseUrl("comparison"), { override })) event.target.reset(); // A reason serves one run.
};
$("#cancel").onclick = () => save("DELETE", caseUrl("comparison"));
addEventListener("hashchange", () => (watched = null));
