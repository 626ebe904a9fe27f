// Scrolling, zooming, the cursor and the regions, by wavesurfer.js. It is given no samples.

import Regions from "../vendor/wavesurfer-8.1.2/regions.esm.js";
import WaveSurfer from "../vendor/wavesurfer-8.1.2/wavesurfer.esm.js";
import { $ } from "./dom.js";
import { HEIGHT, Lanes } from "./lanes.js";

const [REGION_COLOUR, ACTIVE_COLOUR] = ["#2a82ba26", "#e69f0040"];
const SHORTEST_REGION_SECONDS = 0.02;
const MOST_PIXELS_PER_SECOND = 2000;
const MOST_PIXELS = 8e6; // Browsers place nothing exactly in a wider element.
const WHEEL_DOUBLING_PIXELS = 240;

export class Timeline {
  /** The highlighted region. */
  active = null;
  #isDragging = false;
  #isShowing = false;

  /** `on` has seek(seconds), edit(spans), activate() and play(). */
  constructor(element, tilesUrl, seconds, on) {
    Object.assign(this, { element, seconds, on, regions: Regions.create() });
    this.surfer = WaveSurfer.create({
      container: $("div", element),
      height: 1,
      duration: seconds,
      peaks: [[0]],
      renderFunction() {},
      cursorColor: "#c62828",
      autoCenter: false,
      plugins: [this.regions],
    });
    this.surfer.getWrapper().style.height = `${HEIGHT}px`; // Its own, empty canvases stay tiny.
    this.lanes = new Lanes($("canvas", element), tilesUrl, () => this.viewport);
    this.ready = new Promise((resolve) => this.surfer.once("ready", resolve));
    for (const event of ["scroll", "redraw"]) this.surfer.on(event, () => this.lanes.redraw());
    this.resizing = new ResizeObserver(() => this.lanes.redraw()); // Sooner than wavesurfer tells.
    this.resizing.observe(element);
    this.surfer.on("interaction", on.seek);
    element.onwheel = (event) => this.#turnWheel(event);
    this.#watchRegions();
  }

  get viewport() {
    const { surfer } = this;
    return {
      left: surfer.getScroll(),
      width: surfer.getWidth(),
      scale: surfer.getWrapper().offsetWidth / this.seconds,
    };
  }

  /** In order of time. */
  get sorted() {
    return this.regions.getRegions().toSorted((one, other) => one.start - other.start);
  }

  get spans() {
    return this.sorted.map(({ start, end }) => [start, end]);
  }

  /** Only regions that differ are made anew, as a long interview has thousands. */
  async showSpans(spans) {
    await this.ready;
    if (this.#isDragging || !this.surfer) return;
    const middle = this.active && (this.active.start + this.active.end) / 2;
    const wanted = new Map(
      spans.map(([start, end]) => [`${start} ${Math.min(end, this.seconds)}`, { start, end }]),
    );
    this.#isShowing = true;
    for (const region of this.sorted)
      if (!wanted.delete(`${region.start} ${region.end}`)) region.remove();
    for (const span of wanted.values()) this.regions.addRegion({ ...span, ...this.#look });
    this.#isShowing = false;
    if (this.active?.isRemoved) this.activateAt(middle);
  }

  activate(region) {
    this.active?.setOptions({ color: REGION_COLOUR });
    this.active = region ?? null;
    this.active?.setOptions({ color: ACTIVE_COLOUR });
    this.on.activate();
  }

  activateAt(seconds) {
    this.activate(
      this.regions.getRegions().find(({ start, end }) => start <= seconds && seconds <= end),
    );
  }

  /** The time `around` stays where it is on the screen, or comes to the middle. */
  zoom(factor, around) {
    const { left, width, scale } = this.viewport;
    const wanted = Math.min(scale * factor, MOST_PIXELS_PER_SECOND, MOST_PIXELS / this.seconds);
    const x = around * scale - left;
    this.surfer.zoom(wanted * this.seconds > width + 1 ? wanted : 0);
    this.surfer.setScroll(around * this.viewport.scale - (x >= 0 && x <= width ? x : width / 2));
  }

  destroy() {
    this.resizing.disconnect();
    this.surfer.destroy();
    this.lanes.show(null);
    this.lanes.canvas.width = 0;
    this.surfer = this.element.onwheel = null;
  }

  #look = { color: REGION_COLOUR, minLength: SHORTEST_REGION_SECONDS };

  #watchRegions() {
    const { regions, on } = this;
    const edited = (region) => {
      this.#isDragging = false;
      if (this.#isShowing) return;
      this.activate(region);
      on.edit(this.spans);
    };
    regions.enableDragSelection(this.#look);
    regions.on("region-initialized", (region) => {
      if (!this.#isShowing) region.end = region.start; // Or it would reach five pixels past the pointer.
    });
    regions.on("region-update", () => (this.#isDragging = true));
    for (const event of ["region-created", "region-updated"]) regions.on(event, edited);
    regions.on("region-double-clicked", () => on.play());
  }

  #turnWheel(event) {
    const { left, width, scale } = this.viewport;
    if (event.ctrlKey || event.metaKey) {
      const x = event.clientX - this.element.getBoundingClientRect().left;
      this.zoom(2 ** (-event.deltaY / WHEEL_DOUBLING_PIXELS), (left + x) / scale);
    } else if (scale * this.seconds > width + 1) {
      this.surfer.setScroll(left + event.deltaX + event.deltaY);
    } else return;
    event.preventDefault();
  }
}
