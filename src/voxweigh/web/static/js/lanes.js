// The picture behind the regions: ruler, speakers, waveform, spectrogram and quality.

import { TILE_COLUMNS, Tiles } from "./tiles.js";
import { clock } from "./words.js";

const RULER = { top: 0, height: 22 };
const SPEAKERS = { top: 22, height: 10 };
const WAVEFORM = { top: 34, height: 96 };
const SPECTROGRAM = { top: 134, height: 170 };
const QUALITY = { top: 308, height: 48 };
export const HEIGHT = QUALITY.top + QUALITY.height;

const [INK, MUTED, LINE, BLUE, GREY] = ["#33475b", "#5a6775", "#d9dfe6", "#2a82ba", "#c5ccd4"];
const SPEAKER_COLOURS = ["#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195"];
const TICK_SECONDS = [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200];
const LEAST_TICK_PIXELS = 80;

export const speakerColour = (number) => SPEAKER_COLOURS[number % SPEAKER_COLOURS.length];

export class Lanes {
  #sources = new Map();
  #frame = null;

  /** `viewport` gives {left, width, scale}: pixels scrolled past, pixels shown, pixels a second. */
  constructor(canvas, tilesUrl, viewport) {
    Object.assign(this, { canvas, tilesUrl, viewport, context: canvas.getContext("2d") });
  }

  show(recording) {
    this.recording = recording;
    this.redraw();
  }

  redraw() {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      if (this.recording) this.#draw();
    });
  }

  #draw() {
    const { canvas, context, recording } = this;
    const { width } = (this.view = this.viewport());
    if (!width) return;
    Object.assign(canvas, { width: width * devicePixelRatio, height: HEIGHT * devicePixelRatio });
    Object.assign(canvas.style, { width: `${width}px`, height: `${HEIGHT}px` });
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "11px system-ui, sans-serif";
    this.#drawRuler();
    this.#drawSpeakers();
    this.#drawTiles("waveform", asJson, ({ lows, highs }) =>
      this.#drawColumns(INK, WAVEFORM, lows.map((low) => (127 + low) / 254), highs.map((high) => (127 + high) / 254)));
    this.#drawTiles("spectrogram", asImage, (image) =>
      context.drawImage(image, 0, SPECTROGRAM.top, image.width, SPECTROGRAM.height));
    for (const [key, colour] of [[recording.whole_key, GREY], [recording.assessment_key, BLUE]]) {
      const draw = (percents) => this.#drawColumns(colour, QUALITY, [], percents.map((each) => each / 100));
      if (key) this.#drawTiles(`quality/${key}`, asJson, draw);
    }
    this.#drawLabels();
    canvas.ariaBusy = String([...this.#sources.values()].some((tiles) => tiles.isLoading));
  }

  /** `draw` is given each visible tile, with x counted in its columns. */
  #drawTiles(lane, decode, draw) {
    const { context, view } = this;
    const { sample_rate: rate, seconds } = this.recording.sound.source;
    if (!this.#sources.has(lane)) {
      this.#sources.set(lane, new Tiles(`${this.tilesUrl}/${lane}`, decode, () => this.redraw()));
    }
    const columnPixels = (level) => (2 ** level * view.scale) / rate;
    const level = Math.max(0, Math.floor(Math.log2(rate / view.scale)));
    const tilePixels = TILE_COLUMNS * columnPixels(level);
    const right = Math.min(view.left + view.width, seconds * view.scale - 0.5);
    for (let index = Math.floor(view.left / tilePixels); index * tilePixels < right; index += 1) {
      const tile = this.#sources.get(lane).best(level, index, Math.log2(seconds * rate));
      if (!tile) continue;
      const [from, to] = [index, index + 1].map((edge) => Math.round(edge * tilePixels - view.left));
      context.save();
      context.beginPath();
      context.rect(from, 0, to - from, HEIGHT);
      context.clip();
      // Stretched to whole pixels, so that no seam shows between tiles.
      const count = 2 ** (tile.level - level);
      context.translate(from - (index - tile.index * count) * (to - from), 0);
      context.scale(((to - from) * count) / TILE_COLUMNS, 1);
      draw(tile.data);
      context.restore();
    }
  }

  /** The area between two curves, which run from 0 to 1 up the lane. */
  #drawColumns(colour, { top, height }, lows, highs) {
    const { context } = this;
    const least = lows.length ? 0.5 : 0; // Silence still shows as a line.
    context.beginPath();
    highs.forEach((high, x) => context.rect(x, top + height * (1 - high) - least, 1, height * (high - (lows[x] ?? 0)) + 2 * least));
    context.fillStyle = colour;
    context.fill();
  }

  #drawRuler() {
    const { context } = this;
    const { left, width, scale } = this.view;
    const step = TICK_SECONDS.find((each) => each * scale >= LEAST_TICK_PIXELS) ?? TICK_SECONDS.at(-1);
    context.fillStyle = LINE;
    for (const y of [RULER.height - 1, SPECTROGRAM.top - 1, QUALITY.top - 4]) context.fillRect(0, y, width, 1);
    context.fillStyle = MUTED;
    for (let tick = Math.floor(left / scale / step); tick * step * scale < left + width; tick += 1) {
      const x = Math.round(tick * step * scale - left);
      context.fillRect(x, RULER.height - 7, 1, 6);
      context.fillText(clock(tick * step, step < 1 ? 2 : 0), x + 4, RULER.height - 8);
    }
  }

  #drawSpeakers() {
    const { left, scale } = this.view;
    Object.values(this.recording.speakers?.alone ?? {}).forEach((spans, number) => {
      this.context.fillStyle = speakerColour(number);
      for (const [start, end] of spans) {
        this.context.fillRect(start * scale - left, SPEAKERS.top, (end - start) * scale, SPEAKERS.height);
      }
    });
  }

  #drawLabels() {
    const { context } = this;
    const { top_hz: topHz, peak } = this.recording.sound;
    const label = (text, y) => {
      context.fillStyle = "#ffffffd9";
      context.fillRect(2, y - 10, context.measureText(text).width + 6, 14);
      context.fillStyle = MUTED;
      context.fillText(text, 5, y + 1);
    };
    label(peak ? `Peak ${(20 * Math.log10(peak)).toFixed(0)} dBFS` : "Silence", WAVEFORM.top + 11);
    label("Quality (blue: selected)", QUALITY.top + 9);
    const stepHz = topHz > 5000 ? 2000 : 1000;
    for (let hz = stepHz; hz < 0.95 * topHz; hz += stepHz) {
      label(`${hz / 1000} kHz`, SPECTROGRAM.top + SPECTROGRAM.height * (1 - hz / topHz) + 3);
    }
  }
}

const asJson = (response) => response.json();
const asImage = async (response) => createImageBitmap(await response.blob());
