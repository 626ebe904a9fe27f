// Playback. The server joins the stretches to play, and the cursor is mapped back to the file's time.

import { complain } from "./store.js";
import { totalSeconds } from "./words.js";

export class Player {
  audio = new Audio();
  /** What is playing, as {part, spans, url}, or null. */
  playing = null;
  #frame;

  constructor({ onTime, onChange }) {
    Object.assign(this, { onTime, onChange });
    this.audio.onended = () => this.stop();
    this.audio.onerror = () => {
      complain(new Error("The sound could not be played; check that the workbench is running."));
      this.stop();
    };
  }

  /** From the file's time `from` if that is within the spans, else from the next one. */
  play(playing, from, gainDb) {
    this.stop();
    this.playing = playing;
    // A browser keeps sound by its address, which must therefore be new for a new selection.
    this.audio.src = `${playing.url}&gain_db=${gainDb}&at=${Date.now()}`;
    this.seek(from);
    this.audio.play().catch(() => {}); // It was stopped before it began, or `onerror` has told why.
    this.#follow();
    this.onChange();
  }

  seek(seconds) {
    if (!this.playing) return;
    const { spans } = this.playing;
    const before = totalSeconds(
      spans.map(([start, end]) => [Math.min(start, seconds), Math.min(end, seconds)]),
    );
    this.audio.currentTime = before < totalSeconds(spans) - 0.05 ? before : 0;
  }

  stop() {
    if (!this.playing) return;
    cancelAnimationFrame(this.#frame);
    this.onTime(this.#fileTime());
    this.playing = null;
    this.audio.removeAttribute("src");
    this.audio.load();
    this.onChange();
  }

  #follow() {
    this.onTime(this.#fileTime());
    this.#frame = requestAnimationFrame(() => this.#follow());
  }

  #fileTime() {
    let left = this.audio.currentTime;
    for (const [start, end] of this.playing.spans) {
      if (left < end - start) return start + left;
      left -= end - start;
    }
    return this.playing.spans.at(-1)[1];
  }
}
