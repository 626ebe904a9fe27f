// Listening and selecting: what each button and key does.

import { request } from "./api.js";
import { $, $$, setValue } from "./dom.js";
import { listenForKeys } from "./keys.js";
import { Player } from "./player.js";
import { save } from "./store.js";
import { Timeline } from "./timeline.js";
import { clock } from "./words.js";

const STEP_PIXELS = 40;
const FINE_STEP_PIXELS = 4;
const LEAST_LEFT_SECONDS = 0.002; // Regions are kept to the millisecond.

const player = new Player({ onTime: showCursor, onChange: showButtons });
/** Earlier selections, by the recording's path. */
const histories = new Map();
let recording, path, timeline, shownUrl, cursor, mark;

export function showEditor(next, nextPath) {
  const tilesUrl = next?.sound && `${nextPath}/tiles/${next.sound_key}`;
  if (tilesUrl !== shownUrl) close();
  [recording, path, shownUrl] = [next, nextPath, tilesUrl];
  $("#player").hidden = !tilesUrl;
  if (!tilesUrl) return;
  timeline ??= open();
  timeline.lanes.show(recording);
  timeline.showSpans(recording.exhibit.ranges).then(showButtons);
  setValue($("#ranges"), rangesText());
}

/** Save spans, or text that names them, as the selection. */
export async function select(ranges, { isUndo = false } = {}) {
  const [history, before] = [histories.get(path), recording.exhibit.ranges];
  if (player.playing?.part !== "all") player.stop();
  const isSaved = await save("PATCH", path, { ranges });
  if (isSaved && !isUndo) history.push(before);
  showButtons();
  return isSaved;
}

function open() {
  if (!histories.has(path)) histories.set(path, []);
  [cursor, mark] = [0, null];
  showClock();
  return new Timeline($("#timeline"), shownUrl, recording.sound.source.seconds, {
    seek,
    edit: select,
    activate: showButtons,
    play: () => (player.stop(), actions.playRegion()),
  });
}

function close() {
  player.stop();
  timeline?.destroy();
  timeline = null;
}

function seek(seconds) {
  showCursor(Math.max(0, Math.min(seconds, timeline.seconds)));
  timeline.activateAt(cursor);
  player.seek(cursor);
}

function showCursor(seconds) {
  cursor = seconds;
  timeline.surfer.setTime(seconds);
  showClock();
}

function showClock() {
  const marked = mark === null ? "" : ` · marked from ${clock(mark, 2)}`;
  $("#clock").textContent =
    `${clock(cursor, 2)} / ${clock(recording.sound.source.seconds, 2)}${marked}`;
}

function showButtons() {
  if (!timeline) return;
  const hasRegions = recording.exhibit.ranges.length > 0;
  const possible = {
    playRegion: timeline.active || player.playing?.part === "region",
    deleteRegion: timeline.active,
    playSelection: hasRegions,
    clearRegions: hasRegions,
    playUsable: recording.assessment?.pse_seconds,
    undo: histories.get(path).length,
  };
  for (const [action, isPossible] of Object.entries(possible))
    $(`[data-action=${action}]`).disabled = !isPossible;
  for (const button of $$("[data-part]"))
    button.ariaPressed = String(button.dataset.part === player.playing?.part);
  $("[data-part=all]").textContent = player.playing ? "Stop" : "Play";
}

function toggle(part, spans, query = `part=${part}`) {
  if (player.playing?.part === part) return player.stop();
  const from = part === "region" ? 0 : cursor;
  if (spans.length)
    player.play({ part, spans, url: `${path}/audio.wav?${query}` }, from, $("#gain").value);
}

function goTo(region) {
  if (!region) return;
  seek(region.start);
  timeline.activate(region);
}

function takeMarked() {
  if (mark === null || mark === cursor)
    throw new Error("Press I at one end of the stretch, then move the cursor to the other.");
  const span = [Math.min(mark, cursor), Math.max(mark, cursor)];
  mark = null;
  showClock();
  return span;
}

function moveEdge(edge) {
  const { active } = timeline;
  const { start, end } = { start: active?.start, end: active?.end, [edge]: cursor };
  if (!(start < end))
    throw new Error("Highlight a region, and put the cursor where it should start or end.");
  active.setOptions({ start, end });
  select(timeline.spans);
}

/** The keyboard leaves the highlight alone, so that an edge can be moved outward. */
function step(pixels) {
  const { active } = timeline;
  seek(cursor + pixels / timeline.viewport.scale);
  timeline.activate(timeline.active ?? active);
}

const rangesText = () =>
  recording.exhibit.ranges.map((span) => span.map((edge) => clock(edge, 3)).join("-")).join(", ");

const actions = {
  playAll: () => (player.playing ? player.stop() : toggle("all", [[0, timeline.seconds]])),
  playSelection: () => toggle("selection", recording.exhibit.ranges),
  playRegion() {
    const { start, end } = timeline.active ?? {};
    toggle("region", timeline.active ? [[start, end]] : [], `region=${start}&region=${end}`);
  },
  async playUsable() {
    const asked = timeline;
    const { usable } = await request("GET", `${path}/assessment`);
    if (asked === timeline) toggle("usable", usable);
  },
  loop: () => $("#loop").click(),
  back: () => step(-STEP_PIXELS),
  forward: () => step(STEP_PIXELS),
  nudgeBack: () => step(-FINE_STEP_PIXELS),
  nudgeForward: () => step(FINE_STEP_PIXELS),
  toStart: () => seek(0),
  toEnd: () => seek(timeline.seconds),
  nextRegion: () =>
    goTo(timeline.sorted.find((each) => each.start >= cursor && each !== timeline.active)),
  previousRegion: () => goTo(timeline.sorted.findLast((each) => each.start < cursor)),
  startRegion() {
    mark = cursor;
    showClock();
  },
  async endRegion() {
    const [from, to] = takeMarked();
    await select([...timeline.spans, [from, to]]);
    timeline?.activateAt((from + to) / 2);
  },
  cutOut() {
    const [from, to] = takeMarked();
    const spans = timeline.spans.length ? timeline.spans : [[0, timeline.seconds]];
    const parts = spans.flatMap(([start, end]) => [
      [start, Math.min(end, from)],
      [Math.max(start, to), end],
    ]);
    const left = parts.filter(([start, end]) => end - start > LEAST_LEFT_SECONDS);
    if (!left.length) throw new Error("That would leave nothing selected.");
    select(left);
  },
  moveStart: () => moveEdge("start"),
  moveEnd: () => moveEdge("end"),
  deleteRegion() {
    if (!timeline.active) return;
    timeline.active.remove();
    timeline.activate(null);
    select(timeline.spans);
  },
  clearRegions: () => select([]),
  undo: () => histories.get(path).length && select(histories.get(path).pop(), { isUndo: true }),
  zoomIn: () => timeline.zoom(2, cursor),
  zoomOut: () => timeline.zoom(0.5, cursor),
  zoomToFit: () => timeline.zoom(0, 0),
  showKeys: () => $("#keys").showModal(),
};

/** As a promise, whose error main.js shows. */
const act = async (action) => actions[action]();

listenForKeys(act, () => Boolean(timeline));
for (const button of $$("[data-action]")) {
  button.onclick = (event) => {
    if (event.detail) $("#timeline").focus({ preventScroll: true }); // After a click, Space still plays.
    act(button.dataset.action);
  };
}
$("#timeline").addEventListener(
  "pointerdown",
  () => $("#timeline").focus({ preventScroll: true }),
  true,
);
$("#loop").onchange = ({ target }) => (player.audio.loop = target.checked);
$("#gain").onchange = ({ target }) =>
  player.playing && player.play(player.playing, cursor, target.value);
$("#ranges").onchange = async ({ target }) => {
  if ((await select(target.value)) && timeline) target.value = rangesText();
};
