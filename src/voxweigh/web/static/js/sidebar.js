// The case's recordings by role, and adding more.

import { request, upload } from "./api.js";
import { $, $$, button, fill, h } from "./dom.js";
import { caseUrl, complain, link, publish, refresh, state } from "./store.js";
import { badge, duration } from "./words.js";

const uploads = new Set();

export function currentRecording() {
  const { recordings } = state.view;
  return recordings.find((each) => each.exhibit.name === state.route.item) ?? recordings[0];
}

export function showSidebar() {
  const { view } = state;
  $("#upload-limit").textContent = gigabytes();
  for (const group of $$(".group")) {
    const { role } = group.dataset;
    const rows = view.recordings.filter((each) => each.exhibit.role === role).map(entry);
    const arriving = [...uploads].filter((each) => each.name === view.name && each.role === role);
    const inputs = [rows.map((row) => row.outerHTML), arriving.map((each) => each.id)];
    fill($("ul", group), inputs, () => [rows, arriving.map((each) => each.row)]);
  }
  $("#no-recording").hidden = view.recordings.length > 0;
  const isFromCommandLine = view.runs > 0 && !view.recordings.length;
  $("#earlier-recordings").hidden = !isFromCommandLine;
  if (isFromCommandLine) nameEarlierRecordings();
}

function entry(recording) {
  const { exhibit, assessment } = recording;
  const ariaCurrent = String(recording === currentRecording());
  return h(
    "li",
    {},
    h(
      "a",
      { href: link("recordings", exhibit.name), ariaCurrent },
      h("b", {}, exhibit.name),
      badge(recording),
      assessment && h("span.hint", {}, ` ${duration(assessment.net_speech_seconds)} of speech`),
    ),
  );
}

async function nameEarlierRecordings() {
  const { recordings } = (await request("GET", caseUrl("runs"))).at(-1);
  $("#earlier-recordings").textContent =
    `The last comparison used ${recordings.join(", ")}. Add them, and their selections return.`;
}

async function add(file, role) {
  if (file.size > state.workspace.max_upload_bytes) {
    return complain(new Error(`${file.name}: is over the limit of ${gigabytes()}; split it`));
  }
  const [bar, stopper] = [h("progress", { value: 0, ariaLabel: "Copying" }), new AbortController()];
  const row = h(
    "li",
    {},
    h(
      "div",
      {},
      h("b", {}, file.name),
      bar,
      button("Cancel", () => stopper.abort()),
    ),
  );
  const arriving = { id: crypto.randomUUID(), name: state.route.name, role, row };
  uploads.add(arriving);
  publish();
  const options = {
    query: { role },
    onProgress: (share) => (bar.value = share),
    signal: stopper.signal,
  };
  const exhibit = await upload("POST", caseUrl("recordings"), file, options).catch(complain);
  uploads.delete(arriving);
  if (state.route.name !== arriving.name) return;
  await refresh();
  if (exhibit && state.route.step === "recordings")
    location.hash = link("recordings", exhibit.name);
}

const gigabytes = () => `${state.workspace.max_upload_bytes / 1e9} GB`;

for (const group of $$(".group")) {
  const addAll = (files) => [...files].forEach((file) => add(file, group.dataset.role));
  group.onchange = ({ target }) => {
    addAll(target.files);
    target.value = "";
  };
  group.ondragover = () => group.classList.add("dropping");
  group.ondragleave = () => group.classList.remove("dropping");
  group.ondrop = (event) => {
    group.classList.remove("dropping");
    addAll(event.dataTransfer.files);
  };
}

// Left to itself, the browser would leave the page to play a dropped file.
addEventListener(
  "dragover",
  (event) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
);
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  if (!event.target.closest(".group"))
    complain(new Error("Drop it on Questioned or on Known speaker, under Recordings."));
});
addEventListener("beforeunload", (event) => uploads.size && event.preventDefault());
