// Tiles of one lane, fetched as they come into view. A coarser one stands in until then.

export const TILE_COLUMNS = 512;
const KEPT_TILES = 200;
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

  /** The best tile at hand that covers this one, as {data, level, index}. */
  best(level, index, topLevel) {
    const key = `${level}/${index}`;
    if (!this.#tiles.has(key) && !this.#pending.has(key) && this.#pending.size < MOST_REQUESTS) this.#load(key);
    for (; level <= topLevel; level += 1, index >>= 1) {
      const data = this.#tiles.get(`${level}/${index}`);
      if (data) return { data, level, index };
    }
    return null;
  }

  async #load(key) {
    this.#pending.add(key);
    const data = await fetch(`${this.url}/${key}`).then((r) => (r.ok ? this.decode(r) : null)).catch(() => null);
    this.#pending.delete(key);
    this.#tiles.set(key, data); // A failure is kept too, or it would be asked for at every frame.
    if (this.#tiles.size > KEPT_TILES) this.#tiles.delete(this.#tiles.keys().next().value);
    this.onLoad();
  }
}
