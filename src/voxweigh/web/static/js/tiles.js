// Tiles of one lane, fetched as they come into view. A coarser one stands in until then.

export const TILE_COLUMNS = 512;
const KEPT_TILES = 100;
const MOST_REQUESTS = 2; // For each lane, so that fast scrolling builds no queue of stale ones.

export class Tiles {
  #tiles = new Map();
  #pending = new Set();

  constructor(url, decode, onLoad) {
    Object.assign(this, { url, decode, onLoad });
  }

  get isLoading() {
    return this.#pending.size > 0;
  }

  /** This tile, or its part of the finest one at hand, as {image, x, width}. */
  best(level, index, topLevel) {
    const key = `${level}/${index}`;
    if (!this.#tiles.has(key) && !this.#pending.has(key) && this.#pending.size < MOST_REQUESTS)
      this.#load(key);
    for (let up = 0; level + up <= topLevel; up += 1) {
      const [image, width] = [
        this.#tiles.get(`${level + up}/${index >> up}`),
        TILE_COLUMNS / 2 ** up,
      ];
      if (image) return { image, x: (index % 2 ** up) * width, width };
    }
    return null;
  }

  async #load(key) {
    this.#pending.add(key);
    const image = await fetch(`${this.url}/${key}`)
      .then((r) => (r.ok ? this.decode(r) : null))
      .catch(() => null);
    this.#pending.delete(key);
    this.#tiles.set(key, image); // A failure is kept too, or it would be asked for at every frame.
    if (this.#tiles.size > KEPT_TILES) this.#tiles.delete(this.#tiles.keys().next().value);
    this.onLoad();
  }
}
