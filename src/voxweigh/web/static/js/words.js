// How times, verdicts and progress are put on every screen.

import { h } from "./dom.js";

export const capitalized = (text) => text[0].toUpperCase() + text.slice(1);
export const totalSeconds = (spans) => spans.reduce((sum, [start, end]) => sum + end - start, 0);
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const duration = (seconds) =>
  seconds < 120 ? `${seconds.toFixed(1)} s` : clock(seconds, 0);

/** Such as 1:05.20, or 1:00:05.20 past the hour. */
export function clock(seconds, decimals) {
  const [whole, fraction] = seconds.toFixed(decimals).split(".");
  const two = (number) => String(Math.floor(number)).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  const start = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`;
  return `${start}:${two(whole % 60)}${fraction ? `.${fraction}` : ""}`;
}

/** Of an assessment: what was chosen. */
export function chosen({ channel, channels, ranges }) {
  const part = ranges.length
    ? `${counted(ranges.length, "region")}, ${duration(totalSeconds(ranges))}`
    : "all of it";
  return channels > 1 ? `channel ${channel}, ${part}` : part;
}

export function badge({ assessment, work, sound }) {
  if (assessment) return h(`span.badge.${assessment.verdict}`, {}, capitalized(assessment.verdict));
  if (work?.error) return h("span.badge.unsuitable", {}, sound ? "Not assessed" : "Cannot be read");
  if (work) return h("span.badge", {}, sound ? "Assessing…" : "Reading…");
  return h("span.badge.limited", {}, "Choose a channel");
}

/** A job's failure, or a bar. A stage that is full is followed by work of unknown length. */
export function progress({ state, seconds, stage, error }, doing) {
  if (error) return h("p.notice.failed", {}, error);
  const isCounted = stage && stage.done < stage.total;
  const what = isCounted ? `${stage.name}: ${stage.done} of ${stage.total}` : `${doing}…`;
  return [
    h(
      "p",
      {},
      state === "waiting" && seconds > 2 ? "Waiting for other work to end…" : what,
      seconds > 2 && h("span.hint", { ariaHidden: "true" }, ` · ${clock(seconds, 0)}`),
    ),
    h("progress", { ariaLabel: doing, ...(isCounted && { value: stage.done, max: stage.total }) }),
  ];
}
