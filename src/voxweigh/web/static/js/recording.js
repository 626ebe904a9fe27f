// One recording: its facts, channel, role and assessment.

import { request } from "./api.js";
import { $, bullets, button, fill, h, setValue, terms } from "./dom.js";
import { showEditor } from "./editor.js";
import { currentRecording } from "./sidebar.js";
import { showSpeakers } from "./speakers.js";
import { caseUrl, save } from "./store.js";
import { badge, capitalized, chosen, clock, counted, duration, progress } from "./words.js";

let recording, path;

export function showRecording(isVisible) {
  recording = isVisible ? currentRecording() : null;
  path = recording && caseUrl("recordings", recording.exhibit.name);
  $("#recording").hidden = !recording;
  showEditor(recording, path);
  if (!recording) return;
  const { exhibit, sound, work, assessment } = recording;
  $("#recording-name").textContent = exhibit.name;
  $("#recording-facts").textContent = facts();
  $("#recording-facts").title = `SHA-256 ${exhibit.sha256}`;
  setValue($("#role"), exhibit.role);
  showChannels();
  fill($("#verdict"), [path, assessment, work], verdict);
  $("#raw-form").hidden = !exhibit.raw && (Boolean(sound) || !work.error);
  setValue($("#raw-form").raw, exhibit.raw);
  $("#measures").hidden = !assessment;
  showMeasures();
  showSpeakers(recording, path);
}

function facts() {
  const hash = `SHA-256 ${recording.exhibit.sha256.slice(0, 16)}…`;
  if (!recording.sound) return hash;
  const { seconds, sample_rate, channels, codec } = recording.sound.source;
  return [
    clock(seconds, 1),
    `${sample_rate / 1000} kHz`,
    counted(channels, "channel"),
    codec,
    hash,
  ].join(" · ");
}

function showChannels() {
  const { sound, exhibit } = recording;
  const count = sound?.source.channels ?? exhibit.channel ?? 1;
  $("#channel-field").hidden = count === 1 && !exhibit.channel;
  if (!sound && $("#channel").dataset.path === path) return; // It stays while another channel is read.
  $("#channel").dataset.path = path;
  fill($("#channel"), [count, sound?.needs_channel], () => [
    sound?.needs_channel && h("option", { value: "", disabled: true }, "Choose…"),
    Array.from({ length: count }, (_, index) => new Option(index + 1)),
  ]);
  setValue($("#channel"), sound?.needs_channel ? "" : (exhibit.channel ?? sound?.channel));
}

function verdict() {
  const { assessment, work, sound } = recording;
  if (work) {
    const canRetry = work.error && sound;
    return [
      progress(work, sound ? "Assessing the selection" : "Reading the file"),
      canRetry && button("Try again", () => save("POST", `${path}/retry`)),
    ];
  }
  if (!assessment) {
    return h(
      "p.notice",
      {},
      "The channels hold different sound, such as the two sides of a call. " +
        "Channel 1 is shown. Listen to each, and leave the one with the speaker chosen.",
    );
  }
  const { net_speech_seconds, pse_seconds, expected_error, reasons, notes, system } = assessment;
  return [
    h(
      "p",
      {},
      badge(recording),
      ` ${capitalized(chosen(assessment))}: ${duration(net_speech_seconds)} of speech, `,
      `worth ${duration(pse_seconds)} of clear speech.`,
    ),
    bullets([...reasons, ...notes]),
    expected_error &&
      h(
        "p.hint",
        {},
        `At this quality, ${system} had an equal error rate of `,
        `${expected_error.eer_percent.toFixed(1)} % on its own population.`,
      ),
  ];
}

async function showMeasures() {
  const [list, key] = [
    $("#measures dl"),
    `${path} ${recording.sound_key} ${recording.assessment_key}`,
  ];
  if (!$("#measures").open || !recording.assessment || list.dataset.key === key) return;
  list.dataset.key = key;
  list.replaceChildren();
  const { measures } = await request("GET", `${path}/assessment`);
  if (list.dataset.key === key) list.replaceChildren(...terms(measures));
}

$("#measures").ontoggle = showMeasures;
$("#role").onchange = ({ target }) => save("PATCH", path, { role: target.value });
$("#channel").onchange = ({ target }) => save("PATCH", path, { channel: Number(target.value) });
$("#raw-form").onsubmit = async (event) => {
  event.preventDefault();
  const own = path;
  if (await save("PATCH", own, { raw: event.target.raw.value })) save("POST", `${own}/retry`);
};
$("#remove").onclick = () => {
  const question = `Delete the case's copy of ${recording.exhibit.name}, and its selection?`;
  if (confirm(question)) save("DELETE", path);
};
