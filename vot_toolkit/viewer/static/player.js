// Which frame is on show, and when. A picture and its shapes are always drawn together.

const USUAL_FPS = 30;
const MOST_FPS = 60; // beyond this, frames are left out
const AHEAD = 5; // frames in flight while playing, which hides a tunnel's delay

export class Player {
  playing = false;
  speed = 1;
  /** The frame that is on show, or on its way. */
  frame = 0;
  #source = null;
  #turn = 0; // each command ends the turn of the one before, whose frames are then no longer drawn
  #fetching = Promise.resolve();

  /** The listener has `changed()`, for when the frame or `playing` changes, and `failed(error)`. */
  constructor(listener) {
    this.listener = listener;
  }

  /** The source has a `length`, an `fps`, `load(frame)` and `draw(frame, loaded)`. Null empties the player. */
  open(source, frame = 0) {
    this.#source = source;
    this.#run(frame, this.playing && source !== null);
  }

  seek(frame) {
    this.#run(frame, false);
  }

  toggle() {
    const atEnd = this.frame === this.#source?.length - 1;
    this.#run(atEnd && !this.playing ? 0 : this.frame, !this.playing);
  }

  async #run(frame, playing) {
    const turn = ++this.#turn, source = this.#source;
    this.playing = playing && source !== null;
    if (!source) return;
    this.frame = Math.max(0, Math.min(frame, source.length - 1));
    this.listener.changed();
    try {
      // A drag asks for frames faster than they come. Only the latest is fetched, and each that comes is drawn.
      await this.#fetching;
      if (turn !== this.#turn) return;
      const shown = this.#show(source, this.frame);
      this.#fetching = shown.catch(() => {});
      await shown;
      if (playing) await this.#play(source, turn);
    } catch (error) {
      this.listener.failed(error);
    }
    if (turn === this.#turn && this.playing) {
      this.playing = false;
      this.listener.changed();
    }
  }

  async #show(source, frame) {
    const loaded = await source.load(frame);
    if (source === this.#source) source.draw(frame, loaded);
  }

  /** A frame that is late holds the film up, so none is lost on a slow link. */
  async #play(source, turn) {
    const last = source.length - 1;
    for (let due = performance.now(); turn === this.#turn && this.frame < last; ) {
      const rate = (source.fps ?? USUAL_FPS) * this.speed, step = Math.ceil(rate / MOST_FPS), interval = (1000 * step) / rate;
      const coming = Array.from({ length: AHEAD }, (_, index) => Math.min(this.frame + step * (index + 1), last));
      const loading = coming.map((frame) => source.load(frame));
      loading.forEach((promise) => promise.catch(() => {})); // its error is reported when its turn comes
      const loaded = await loading[0];
      due = Math.max(due + interval, performance.now() - 2 * interval);
      do await new Promise(requestAnimationFrame);
      while (performance.now() < due - 500 / MOST_FPS);
      if (turn !== this.#turn) return;
      this.frame = coming[0];
      source.draw(this.frame, loaded);
      this.listener.changed();
    }
  }
}
