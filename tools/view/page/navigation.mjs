// From the mouse, trackpad, fingers and keys to moves of the camera.
import {add, clamp, scale} from './camera.mjs';

/** @typedef {import('./camera.mjs').Spot} Spot */

/**
 * @typedef {object} Listener
 * @property {() => void} moved
 * @property {(spot: Spot) => Promise<import('./server.mjs').Hit | null | undefined>} probe what is seen there
 * @property {(spot: Spot) => void} clicked
 * @property {(spot: Spot) => void} doubleClicked
 */

const ORBIT_RADIANS = 4; // for a drag across the picture's height
const TURN_RADIANS = 1.4, SPIN_RADIANS = 0.6; // a second
const CLICK_PIXELS = 5, DOUBLE_CLICK_PIXELS = 24, DOUBLE_CLICK_MS = 450;
const WHEEL_GESTURE_MS = 250;

// Keys go by their place on the keyboard. Each gives right, up, forward, yaw and pitch.
const FLIGHT = new Map([
  ['KeyD', [1, 0, 0, 0, 0]], ['KeyA', [-1, 0, 0, 0, 0]], ['KeyE', [0, 1, 0, 0, 0]], ['KeyQ', [0, -1, 0, 0, 0]],
  ['KeyW', [0, 0, 1, 0, 0]], ['KeyS', [0, 0, -1, 0, 0]], ['ArrowLeft', [0, 0, 0, 1, 0]],
  ['ArrowRight', [0, 0, 0, -1, 0]], ['ArrowUp', [0, 0, 0, 0, 1]], ['ArrowDown', [0, 0, 0, 0, -1]]]);

/**
 * Keys belong to the browser when a modifier is down, and arrows to a slider that has the focus.
 * @param {KeyboardEvent} event
 */
export const isOurs = event => !(event.ctrlKey || event.metaKey || event.altKey) &&
  !(event.target instanceof HTMLInputElement && event.code.startsWith('Arrow'));

export class Navigation {
  /** @type {Map<number, Spot>} */
  #pointers = new Map();
  /** @type {?PointerEvent} The press that may yet become a click. */
  #press = null;
  /** @type {?PointerEvent} */
  #lastClick = null;
  /** @type {Set<string>} */
  #keys = new Set();
  #hurried = false;
  #spinning = false;
  #animating = false;
  /** What a gesture holds on to. It is at the pivot's depth until ztile says what is really there. */
  #grip = {spot: {x: 0, y: 0}, point: [0, 0, 0]};
  #wheelMs = -Infinity;

  /**
   * @param {HTMLElement} surface
   * @param {import('./camera.mjs').Camera} camera
   * @param {Listener} listener
   */
  constructor(surface, camera, listener) {
    this.surface = surface;
    this.camera = camera;
    this.listener = listener;
    surface.addEventListener('pointerdown', event => this.#down(event));
    surface.addEventListener('pointermove', event => this.#move(event));
    surface.addEventListener('pointerup', event => this.#up(event));
    surface.addEventListener('pointercancel', event => this.#pointers.delete(event.pointerId));
    surface.addEventListener('wheel', event => this.#wheel(event), {passive: false});
    surface.addEventListener('contextmenu', event => event.preventDefault());
    addEventListener('keydown', event => this.#key(event, true));
    addEventListener('keyup', event => this.#key(event, false));
    addEventListener('blur', () => this.#keys.clear());
  }

  get spinning() { return this.#spinning; }

  set spinning(spinning) {
    this.#spinning = spinning;
    this.#animate();
  }

  /** @param {MouseEvent} event */
  #spotOf(event) {
    const {left, top, width, height} = this.surface.getBoundingClientRect();
    return {x: (event.clientX - left - width / 2) / height, y: (top + height / 2 - event.clientY) / height};
  }

  /** @param {Spot} spot */
  async #takeHold(spot) {
    const grip = this.#grip = {spot, point: this.camera.pointAt(spot, this.camera.pivotDepth)};
    grip.point = (await this.listener.probe(spot))?.position ?? grip.point;
  }

  get #gripDepth() {
    const depth = this.camera.depthOf(this.#grip.point);
    return depth > 0 ? depth : this.camera.pivotDepth;
  }

  /** The middle of the pointers that are down, and how far apart the first two are. */
  #hand() {
    const [a, b = a] = this.#pointers.values();
    return {x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: Math.hypot(a.x - b.x, a.y - b.y)};
  }

  /** @param {PointerEvent} event */
  #pans(event) { return this.#pointers.size > 1 || event.buttons > 1 || (event.shiftKey && !this.#keys.size); }

  /** @param {PointerEvent} event */
  #down(event) {
    this.surface.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, this.#spotOf(event));
    this.#press = this.#pointers.size === 1 && event.button === 0 ? event : null;
    if (this.#pans(event)) this.#takeHold(this.#hand());
  }

  /** @param {PointerEvent} event */
  #move(event) {
    if (!this.#pointers.has(event.pointerId)) return;
    if (this.#press && pixelsBetween(this.#press, event) < CLICK_PIXELS) return;
    this.#press = null;
    const {camera} = this, before = this.#hand();
    this.#pointers.set(event.pointerId, this.#spotOf(event));
    const after = this.#hand(), x = after.x - before.x, y = after.y - before.y;
    if (this.#pans(event)) {
      camera.pan({x, y}, this.#gripDepth);
      if (before.spread && after.spread)
        camera.zoom(camera.pointAt(after, this.#gripDepth), before.spread / after.spread);
    } else if (event.ctrlKey || this.#keys.size) {
      camera.turnAbout(camera.eye, -2 * x * camera.slope, 2 * y * camera.slope);
    } else {
      camera.turnAbout(camera.pivot, -x * ORBIT_RADIANS, y * ORBIT_RADIANS);
    }
    this.listener.moved();
  }

  /**
   * Double clicks are counted here, since a browser gives none for a finger on this surface.
   * @param {PointerEvent} event
   */
  #up(event) {
    this.#pointers.delete(event.pointerId);
    if (!this.#press) return;
    const last = this.#lastClick;
    const second = last && event.timeStamp - last.timeStamp < DOUBLE_CLICK_MS &&
                   pixelsBetween(last, event) < DOUBLE_CLICK_PIXELS;
    this.#press = null;
    this.#lastClick = second ? null : event;
    this.listener[second ? 'doubleClicked' : 'clicked'](this.#spotOf(event));
  }

  /**
   * A trackpad's pinch arrives as the wheel with Ctrl, in much smaller steps.
   * @param {WheelEvent} event
   */
  #wheel(event) {
    event.preventDefault();
    const {camera} = this, spot = this.#spotOf(event), held = this.#grip.spot;
    if (event.timeStamp - this.#wheelMs > WHEEL_GESTURE_MS || Math.hypot(spot.x - held.x, spot.y - held.y) > 0.02)
      this.#takeHold(spot);
    this.#wheelMs = event.timeStamp;
    const height = this.surface.clientHeight, pixels = [1, 32, height][event.deltaMode];
    const x = event.deltaX * pixels, y = event.deltaY * pixels;
    if (event.shiftKey) {
      camera.pan({x: -x / height, y: y / height}, this.#gripDepth);
    } else {
      const exponent = event.ctrlKey ? clamp(y / 100, -0.25, 0.25) : clamp(y / 600, -1, 1);
      camera.zoom(camera.pointAt(spot, this.#gripDepth), Math.exp(exponent));
    }
    this.listener.moved();
  }

  /**
   * @param {KeyboardEvent} event
   * @param {boolean} down
   */
  #key(event, down) {
    this.#hurried = event.shiftKey;
    if (!down) this.#keys.delete(event.code);
    if (!down || !FLIGHT.has(event.code) || !isOurs(event)) return;
    event.preventDefault();
    this.#keys.add(event.code);
    // A tap that falls between two frames still counts.
    if (!event.repeat) this.#advance(1 / 60);
    this.#animate();
  }

  /** @param {number} seconds */
  #advance(seconds) {
    const {camera} = this, haste = this.#hurried ? 4 : 1;
    const [right, up, forward, yaw, pitch] =
      [0, 1, 2, 3, 4].map(i => seconds * sum([...this.#keys].map(key => FLIGHT.get(key)?.[i] ?? 0)));
    const speed = haste * (camera.orthographic ? camera.height : camera.pivotDepth) / 2;
    camera.shift(add(add(scale(camera.right, right * speed), camera.sky, up * speed),
                     camera.forward, camera.orthographic ? 0 : forward * speed));
    if (camera.orthographic && forward)
      camera.zoom(camera.pointAt({x: 0, y: 0}, camera.pivotDepth), Math.exp(-haste * forward));
    if (yaw || pitch)
      camera.turnAbout(camera.orthographic ? camera.pivot : camera.eye, yaw * TURN_RADIANS, pitch * TURN_RADIANS);
    if (this.#spinning && !this.#pointers.size) camera.turnAbout(camera.pivot, seconds * SPIN_RADIANS, 0);
    this.listener.moved();
  }

  /** Runs only while something moves, so that a page at rest does nothing. */
  async #animate() {
    if (this.#animating) return;
    this.#animating = true;
    for (let before = performance.now(); ;) {
      const now = await new Promise(requestAnimationFrame);
      if (!this.#keys.size && !this.#spinning) break;
      this.#advance(clamp((now - before) / 1000, 0, 0.1));
      before = now;
    }
    this.#animating = false;
  }
}

/** @type {(a: MouseEvent, b: MouseEvent) => number} */
const pixelsBetween = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
