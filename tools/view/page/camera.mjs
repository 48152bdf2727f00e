// The camera, and the moves that it can make. A place on the screen is measured from the middle, in
// heights of the picture, with y up.

/** @typedef {number[]} Vector */
/** @typedef {{x: number, y: number}} Spot */

/** @type {(a: Vector, b: Vector, factor?: number) => Vector} */
export const add = (a, b, factor = 1) => a.map((value, i) => value + factor * b[i]);
/** @type {(a: Vector, factor: number) => Vector} */
export const scale = (a, factor) => a.map(value => value * factor);
/** @type {(a: Vector, b: Vector) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) =>
  [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: Vector) => Vector} */
export const unit = a => scale(a, 1 / Math.hypot(...a));
/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/**
 * Rodrigues' rotation formula, about a unit axis.
 * @type {(v: Vector, axis: Vector, angle: number) => Vector}
 */
export const turn = (v, axis, angle) =>
  add(add(scale(v, Math.cos(angle)), cross(axis, v), Math.sin(angle)),
      axis, dot(axis, v) * (1 - Math.cos(angle)));

/** @type {(v: Vector, decimals: number) => string} */
export const written = (v, decimals) => v.map(value => Number(value.toFixed(decimals))).join(',');

/** @type {(option: unknown) => Vector} */
export const numbers = option => String(option).trim().split(/[\s,]+/).map(Number);

export class Camera {
  eye = [0, 0, 1];
  forward = [0, 0, -1];
  up = [0, 1, 0];
  pivot = [0, 0, 0];
  orthographic = false;
  fovDegrees = 30;
  /** The world's units from top to bottom, when it is orthographic. */
  height = 1;

  /**
   * @param {Vector} sky the axis that an orbit turns about
   * @param {Vector} min the scene's bounds
   * @param {Vector} max
   */
  constructor(sky, min, max) {
    this.sky = unit(sky);
    this.middle = scale(add(min, max), 0.5);
    this.radius = Math.hypot(...add(max, min, -1)) / 2 || 1;
  }

  get right() { return cross(this.forward, this.up); }
  get slope() { return 2 * Math.tan(this.fovDegrees * Math.PI / 360); }

  /** @param {Vector} point */
  depthOf(point) { return dot(add(point, this.eye, -1), this.forward); }

  /** How far away things are taken to be, where nothing is under the cursor. */
  get pivotDepth() {
    const depth = this.depthOf(this.pivot);
    return depth > 1e-7 * this.radius ? depth : this.radius / 10;
  }

  /**
   * The world's units from top to bottom.
   * @param {number} depth
   */
  heightAt(depth) { return this.orthographic ? this.height : depth * this.slope; }

  /**
   * @param {Spot} spot
   * @param {number} depth
   */
  pointAt({x, y}, depth) {
    const height = this.heightAt(depth);
    return add(add(add(this.eye, this.forward, depth), this.right, x * height), this.up, y * height);
  }

  /**
   * @param {Vector} point
   * @returns {?Spot} null if it is behind the camera
   */
  spotOf(point) {
    const arm = add(point, this.eye, -1), depth = this.depthOf(point), height = this.heightAt(depth);
    return depth > 0 ? {x: dot(arm, this.right) / height, y: dot(arm, this.up) / height} : null;
  }

  /**
   * Takes the camera that ztile has fitted. The pivot is on its axis, as deep as the scene's middle.
   * @param {import('./server.mjs').Fit} fit
   */
  place({pose, span, orthographic}) {
    const [right, down, forward] = [0, 4, 8].map(row => pose.slice(row, row + 3));
    const units = Math.hypot(...forward); // An orthographic pose may hold a scale.
    this.eye = scale(add(add(scale(right, pose[3]), down, pose[7]), forward, pose[11]), -1 / units ** 2);
    this.forward = unit(forward);
    this.up = scale(unit(down), -1);
    this.orthographic = orthographic;
    if (orthographic) this.height = span / units;
    else this.fovDegrees = Number((Math.atan(span / 2) * 360 / Math.PI).toPrecision(8));
    this.pivot = this.middle;
    this.pivot = this.pointAt({x: 0, y: 0}, this.pivotDepth);
  }

  /**
   * Turns as on a turntable, so that the horizon stays level, and stops straight above or below.
   * @param {Vector} centre
   * @param {number} yaw radians about the sky
   * @param {number} pitch radians upwards
   */
  turnAbout(centre, yaw, pitch) {
    const elevation = Math.atan2(dot(this.forward, this.sky), dot(this.up, this.sky));
    const limit = Math.max(Math.PI / 2, Math.abs(elevation)), {right} = this;
    const tilt = clamp(elevation + pitch, -limit, limit) - elevation;
    /** @param {Vector} v */
    const turned = v => turn(turn(v, right, tilt), this.sky, yaw);
    this.eye = add(centre, turned(add(this.eye, centre, -1)));
    this.pivot = add(centre, turned(add(this.pivot, centre, -1)));
    // Rounding must not build up into a skew.
    this.forward = unit(turned(this.forward));
    this.up = unit(cross(turned(right), this.forward));
    this.stayOutside();
  }

  /** @param {Vector} step */
  shift(step) {
    this.eye = add(this.eye, step);
    this.pivot = add(this.pivot, step);
  }

  /**
   * What lies at this depth follows the pointer.
   * @param {Spot} drag
   * @param {number} depth
   */
  pan({x, y}, depth) {
    this.shift(scale(add(scale(this.right, x), this.up, y), -this.heightAt(depth)));
  }

  /**
   * Shrinks the view about a point, which keeps its place on the screen. The pivot comes along to the
   * point's depth, so that an orbit afterwards turns about what is being looked at.
   * @param {Vector} point
   * @param {number} wanted below 1 to come closer
   */
  zoom(point, wanted) {
    const depth = this.depthOf(point), now = this.heightAt(depth);
    // A model's floats have no detail below the least height.
    const factor = clamp(now * wanted, Math.min(now, 1e-6 * this.radius), Math.max(now, 1e3 * this.radius)) / now;
    this.eye = add(point, add(this.eye, point, -1), factor);
    if (this.orthographic) {
      this.eye = add(this.eye, this.forward, (factor - 1) * depth);
      this.height *= factor;
    }
    const spot = this.spotOf(this.pivot);
    if (!spot || Math.hypot(spot.x, spot.y) > 0.5 || this.depthOf(this.pivot) > 2 * this.depthOf(point))
      this.pivot = this.pointAt({x: 0, y: 0}, this.depthOf(point));
  }

  /**
   * Things at the pivot keep their size.
   * @param {boolean} orthographic
   */
  project(orthographic) {
    if (orthographic === this.orthographic) return;
    if (orthographic) this.height = this.heightAt(this.pivotDepth);
    else this.eye = add(this.eye, this.forward, this.depthOf(this.pivot) - this.height / this.slope);
    this.orthographic = orthographic;
    this.stayOutside();
  }

  /** An orthographic eye loses nothing by standing back, and would cut the model if it were inside. */
  stayOutside() {
    const shortfall = 1.01 * this.radius - this.depthOf(this.middle);
    if (this.orthographic && shortfall > 0) this.eye = add(this.eye, this.forward, -shortfall);
  }

  /** The options that give this camera, with no more digits than can be seen. */
  options() {
    const depth = this.pivotDepth, finest = Math.min(depth, this.heightAt(depth));
    const decimals = clamp(6 - Math.floor(Math.log10(finest)), 0, 100);
    return {eye: written(this.eye, decimals), target: written(add(this.eye, this.forward, depth), decimals),
            up: written(this.up, 6),
            ...this.orthographic ? {ortho: Number(this.height.toPrecision(7))} : {fov: this.fovDegrees}};
  }

  /** Camera to world, as a transforms.json has it: x right, y up and z backward. */
  matrix() {
    const {right, up, forward, eye} = this;
    return [...eye.map((_, i) => [right[i], up[i], -forward[i], eye[i]]), [0, 0, 0, 1]];
  }
}
