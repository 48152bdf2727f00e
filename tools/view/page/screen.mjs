// Keeps the canvas showing the newest camera: drafts while it moves, and the full picture at rest.
// Nothing is queued. A change only notes that a draft is owed, and the next request takes whatever
// the camera then is.
import {ask, channels} from './server.mjs';

/** @typedef {import('./server.mjs').Options} Options */
/** @typedef {import('./server.mjs').Frame} Frame */

/**
 * @typedef {object} Director
 * @property {(draft: boolean) => Options} describe the picture that is wanted now
 * @property {(frame: Frame, draft: boolean) => void} shown
 * @property {() => void} delayed hears that a frame is taking long
 * @property {(error: unknown) => void} failed
 */

const REST_MS = 150, LONG_MS = 600;
const MOST_DRAFTS = 3;

export class Screen {
  #serial = 0;
  #shownSerial = 0;
  #owed = 0; // drafts that are still to be asked for
  #drafts = 0; // on their way
  #awaited = 0;
  #room = 1;
  /** @type {number[]} The latest round trips, less the server's own time. */
  #transitsMs = [];
  #changedMs = 0;
  #restTimer = 0;
  #connections = new AbortController();

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Director} director
   */
  constructor(canvas, director) {
    this.canvas = canvas;
    this.director = director;
  }

  /** Tells assistive software too that the picture is not final. */
  #unsettle() {
    this.#changedMs = performance.now();
    this.canvas.ariaBusy = 'true';
  }

  /**
   * Redraws once a camera that is being fetched has come, and draws no full picture before that.
   * @param {Promise<unknown>} change
   */
  async redrawAfter(change) {
    this.#awaited++;
    this.#unsettle();
    this.#proceed();
    await change.catch(this.director.failed);
    this.#awaited--;
    this.redraw();
  }

  /** The camera has moved. Drafts under way are still worth showing. */
  redraw(drafts = 1) {
    this.#owed = drafts;
    this.#unsettle();
    this.#proceed();
  }

  /** The settings have changed, so what is under way is dropped: it may be very slow. */
  restart(drafts = 1) {
    this.#connections.abort();
    this.#connections = new AbortController();
    this.redraw(drafts);
  }

  #proceed() {
    clearTimeout(this.#restTimer);
    if (this.#owed && this.#drafts < this.#room)
      this.#draft();
    else if (!this.#owed && !this.#drafts && !this.#awaited)
      this.#restTimer = setTimeout(() => this.#rest(), this.#changedMs + REST_MS - performance.now());
  }

  async #draft() {
    this.#owed--;
    this.#drafts++;
    const showing = await this.#request(true);
    this.#drafts--;
    // The next frame is drawn while this one is decoded. After a failure, only a change tries again.
    if (showing || this.#owed) this.#proceed();
    else if (!this.#drafts) this.canvas.ariaBusy = 'false';
  }

  async #rest() {
    const changedMs = this.#changedMs;
    await (await this.#request(false))?.done;
    if (changedMs === this.#changedMs) this.canvas.ariaBusy = 'false';
  }

  /**
   * Gives null if it failed, and otherwise the showing of the answer.
   * @param {boolean} draft
   * @returns {Promise<?{done?: Promise<void>}>}
   */
  async #request(draft) {
    const serial = ++this.#serial, sentMs = performance.now(), {signal} = this.#connections;
    const delay = setTimeout(this.director.delayed, LONG_MS);
    try {
      const frame = await ask(
        'frame', {...this.director.describe(draft), draft, serial, channel: channels.screen}, signal);
      if (frame && draft) this.#pace(frame, performance.now() - sentMs);
      return frame ? {done: this.#show(frame, serial, draft)} : {};
    } catch (error) {
      if (signal.aborted) return {};
      this.director.failed(error);
      return null;
    } finally {
      clearTimeout(delay);
    }
  }

  /**
   * Over a long link, one draft at a time would leave ztile idle. So as many are under way as fill
   * the time in transit, and ztile drops any that a newer one overtakes.
   * @param {Frame} frame
   * @param {number} tripMs
   */
  #pace(frame, tripMs) {
    const workMs = frame.draw_ms + frame.effects_ms + frame.encode_ms;
    this.#transitsMs = [...this.#transitsMs.slice(-15), Math.max(tripMs - workMs, 0)];
    const wanted = Math.round(1 + Math.min(...this.#transitsMs) / Math.max(workMs, 1000 / 60));
    this.#room = Math.min(wanted, MOST_DRAFTS);
  }

  /**
   * @param {Frame & {image: Blob}} frame
   * @param {number} serial
   * @param {boolean} draft
   */
  async #show(frame, serial, draft) {
    const bitmap = await createImageBitmap(frame.image);
    if (serial < this.#shownSerial) return bitmap.close();
    this.#shownSerial = serial;
    const {canvas} = this;
    if (canvas.width !== bitmap.width) canvas.width = bitmap.width;
    if (canvas.height !== bitmap.height) canvas.height = bitmap.height;
    canvas.getContext('bitmaprenderer')?.transferFromImageBitmap(bitmap);
    this.director.shown(frame, draft);
  }
}
