// Fetching a scene's pictures and shapes. Only those near the frame on show are kept, so memory stays flat.

import { request, requestJson } from "./page.js";

const SHAPES_AT_A_TIME = 16;
const KEPT_FRAMES = 16;

/** The latest few results of an asynchronous function. One that fails is asked for again the next time. */
class Recent {
  #promises = new Map();

  constructor(size, load, release = () => {}) {
    Object.assign(this, { size, load, release });
  }

  get(...parameters) {
    const key = parameters.join(), promise = this.#promises.get(key) ?? this.load(...parameters);
    promise.catch(() => this.#promises.delete(key));
    this.#promises.delete(key);
    this.#promises.set(key, promise);
    this.shrinkTo(this.size);
    return promise;
  }

  shrinkTo(size) {
    for (const [key, promise] of this.#promises) {
      if (this.#promises.size <= size) break;
      this.#promises.delete(key);
      promise.then(this.release, () => {});
    }
  }
}

/** `get(frame, shrink)` gives each channel's `{bitmap, shrink}`, or a `{message}` in a damaged one's place. */
export function picturesOf(sequence, channels) {
  const load = async (frame, shrink, channel) => {
    try {
      const response = await request("picture", { sequence, channel, frame, shrink });
      return { bitmap: await createImageBitmap(await response.blob()), shrink };
    } catch (error) {
      if (error.unanswered) throw error;
      return { message: error.message };
    }
  };
  return new Recent(
    KEPT_FRAMES,
    (frame, shrink) => Promise.all(channels.map(({ name }) => load(frame, shrink, name))),
    (pictures) => pictures.forEach(({ bitmap }) => bitmap?.close()),
  );
}

/** Make the function that gives a frame's `{shapes, states}`. */
export function shapesOf(query) {
  const batches = new Recent(8, (frame) => requestJson("shapes", { ...query, frame, count: SHAPES_AT_A_TIME }));
  return async (frame) => (await batches.get(frame - (frame % SHAPES_AT_A_TIME)))[frame % SHAPES_AT_A_TIME];
}
