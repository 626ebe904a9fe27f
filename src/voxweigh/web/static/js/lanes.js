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
const TICK_SECONDS = [
  0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200,
];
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
    const pixels = Math.round(width * devicePixelRatio);
    if (canvas.width !== pixels)
      Object.assign(canvas, { width: pixels, height: HEIGHT * devicePixelRatio });
    Object.assign(canvas.style, { width: `${width}px`, height: `${HEIGHT}px` });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, width, HEIGHT);
    context.font = "11px system-ui, sans-serif";
    this.#drawRuler();
    this.#drawSpeakers();
    this.#drawTiles("waveform", WAVEFORM, waveformPicture);
    this.#drawTiles("spectrogram", SPECTROGRAM, spectrogramPicture);
    if (recording.whole_key)
      this.#drawTiles(`quality/${recording.whole_key}`, QUALITY, qualityPicture, GREY);
    if (recording.assessment_key)
      this.#drawTiles(`quality/${recording.assessment_key}`, QUALITY, qualityPicture, BLUE);
    this.#drawLabels();
    canvas.ariaBusy = String([...this.#sources.values()].some((tiles) => tiles.isLoading));
  }

  /** `picture` turns the server's answer for one tile into an image, in `colour`. */
  #drawTiles(path, { top, height }, picture, colour = INK) {
    const { left, width, scale } = this.view;
    const { sample_rate: rate, seconds } = this.recording.sound.source;
    const [key, url] = [top + colour, `${this.tilesUrl}/${path}`];
    if (this.#sources.get(key)?.url !== url) {
      const decode = (response) => picture(response, colour);
      this.#sources.set(key, new Tiles(url, decode, () => this.redraw()));
    }
    const level = Math.max(0, Math.floor(Math.log2(rate / scale)));
    const tilePixels = (TILE_COLUMNS * 2 ** level * scale) / rate;
    const right = Math.min(left + width, seconds * scale - 0.5);
    for (let index = Math.floor(left / tilePixels); index * tilePixels < right; index += 1) {
      const part = this.#sources.get(key).best(level, index, Math.log2(seconds * rate));
      if (!part) continue;
      // On whole pixels, so that no seam shows between tiles.
      const [from, to] = [index, index + 1].map((edge) => Math.round(edge * tilePixels - left));
      const source = [part.x, 0, part.width, part.image.height];
      this.context.drawImage(part.image, ...source, from, top, to - from, height);
    }
  }

  #drawRuler() {
    const { context } = this;
    const { left, width, scale } = this.view;
    const step =
      TICK_SECONDS.find((each) => each * scale >= LEAST_TICK_PIXELS) ?? TICK_SECONDS.at(-1);
    context.fillStyle = LINE;
    for (const y of [RULER.height - 1, SPECTROGRAM.top - 1, QUALITY.top - 4])
      context.fillRect(0, y, width, 1);
    context.fillStyle = MUTED;
    const first = Math.floor(left / scale / step);
    for (let tick = first; tick * step * scale < left + width; tick += 1) {
      const x = Math.round(tick * step * scale - left);
      context.fillRect(x, RULER.height - 7, 1, 6);
      context.fillText(clock(tick * step, step < 1 ? 2 : 0), x + 4, RULER.height - 8);
    }
  }

  #drawSpeakers() {
    const [{ left, scale }, { top, height }] = [this.view, SPEAKERS];
    Object.values(this.recording.speakers?.alone ?? {}).forEach((spans, number) => {
      this.context.fillStyle = speakerColour(number);
      for (const [start, end] of spans) {
        this.context.fillRect(start * scale - left, top, (end - start) * scale, height);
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
    label("Quality", QUALITY.top + 9);
    const stepHz = topHz > 5000 ? 2000 : 1000;
    for (let hz = stepHz; hz < 0.95 * topHz; hz += stepHz) {
      label(`${hz / 1000} kHz`, SPECTROGRAM.top + SPECTROGRAM.height * (1 - hz / topHz) + 3);
    }
  }
}

async function waveformPicture(response, colour) {
  const { lows, highs } = await response.json();
  // A step more than the samples reach, so that silence shows as a line.
  const columns = highs.map((high, x) => [126 - high, high - lows[x] + 3]);
  return bars(colour, 255, columns);
}

const spectrogramPicture = async (response) => createImageBitmap(await response.blob());

async function qualityPicture(response, colour) {
  const columns = (await response.json()).map((percent) => [100 - percent, percent]);
  return bars(colour, 100, columns);
}

/** A picture with one bar, as [top, height], in each column. */
function bars(colour, height, columns) {
  const canvas = new OffscreenCanvas(columns.length, height);
  const context = canvas.getContext("2d");
  context.fillStyle = colour;
  columns.forEach(([top, size], x) => context.fillRect(x, top, 1, size));
  return canvas.transferToImageBitmap();
}
