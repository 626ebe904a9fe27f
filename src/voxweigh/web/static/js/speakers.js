// Who talks when, and taking one of them as the selection.

import { upload } from "./api.js";
import { $, button, fill, h } from "./dom.js";
import { select } from "./editor.js";
import { speakerColour } from "./lanes.js";
import { isBusy, refresh, save } from "./store.js";
import { duration, progress, totalSeconds } from "./words.js";

let path;

export function showSpeakers({ sound, speakers, speakers_work: work, exhibit }, recordingPath) {
  path = `${recordingPath}/speakers`;
  $("#speakers").hidden = !sound || sound.needs_channel;
  const voices = Object.entries(speakers?.alone ?? {});
  fill($("#speaker-list"), [voices, exhibit.ranges], () =>
    voices.map(([name, spans], number) =>
      entry(name, spans, speakerColour(number), exhibit.ranges),
    ),
  );
  $("#speaker-note").textContent = note(speakers, voices.length);
  $("#find-speakers").hidden = isBusy(work);
  fill($("#speaker-work"), work, () => work && progress(work, "Finding speakers"));
  $("#stop-finding").hidden = !isBusy(work);
}

function entry(name, spans, colour, ranges) {
  const swatch = h("span.swatch");
  swatch.style.background = colour;
  const isNear = (span, index) =>
    span.every((edge, side) => Math.abs(edge - ranges[index][side]) < 0.002);
  const isSelected = spans.length > 0 && spans.length === ranges.length && spans.every(isNear);
  const properties = {
    disabled: !spans.length,
    ariaLabel: `Select ${name}`,
    ariaPressed: String(isSelected),
  };
  return h(
    "li",
    {},
    swatch,
    h("span.grow", {}, name),
    h("span.hint", {}, `${duration(totalSeconds(spans))} alone`),
    button(isSelected ? "Selected" : "Select", () => select(spans), properties),
  );
}

function note(speakers, count) {
  if (!speakers) return "If several people talk, find their turns and select one person's.";
  return count
    ? `${speakers.origin} Listen to a speaker's turns before you rely on them.`
    : "No speaker was found.";
}

$("#find-speakers").onsubmit = (event) => {
  event.preventDefault();
  save("POST", path, { count: event.target.count.valueAsNumber || null });
};
$("#stop-finding").onclick = () => save("DELETE", path);
$("#labels").onchange = async ({ target }) => {
  await upload("PUT", path, target.files[0]).finally(() => (target.value = ""));
  refresh();
};
