// Requests to ztile. Each carries options of `ztile render`, and gets a line of JSON and perhaps an image.

/** @typedef {Record<string, string | number | boolean | undefined>} Options False is not sent. */

/**
 * @typedef {object} Scene
 * @property {number} triangles
 * @property {number} instances
 * @property {import('./camera.mjs').Vector} min
 * @property {import('./camera.mjs').Vector} max
 * @property {import('./camera.mjs').Vector} up
 * @property {boolean} prepared
 * @property {string[]} isas those that this CPU has, the widest last
 * @property {number} threads by default
 * @property {number} most_threads
 * @property {number} most_pixels
 * @property {Options} options from the command line
 */

/**
 * @typedef {{name: string, models: number, step: string, fraction: number, warnings: string[],
 *            error: ?string, scene: ?Scene}} Status
 * @typedef {{instance: number, triangle: number, depth: number,
 *            position: import('./camera.mjs').Vector}} Hit
 * @typedef {{draw_ms: number, effects_ms: number, encode_ms: number, empty: ?string,
 *            stage_ms?: ByStage, funnel?: FunnelRow[], tiles?: number[][], overdraw?: Overdraw}} Frame
 * @typedef {{pose: number[], span: number, orthographic: boolean}} Fit
 * @typedef {{status: Status, fit: Fit, frame: Frame, pick: {hit: ?Hit}, watch: object,
 *            command: {command: string, picture: string}}} Answers
 */

/** ztile said no, and why. Any other error means that it could not be reached. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} code
   */
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}

// On each channel the newest request wins, so every tab has channels of its own.
const firstChannel = 4 * Math.floor(Math.random() * 2 ** 48);
export const channels = {screen: firstChannel, pointer: firstChannel + 1, file: firstChannel + 2};

/**
 * Gives null if a newer request has taken this one's place.
 * @template {keyof Answers} Route
 * @param {Route} route
 * @param {Options} [options]
 * @param {AbortSignal} [signal] closes the connection, which stops the drawing
 * @returns {Promise<?(Answers[Route] & {image: Blob})>}
 */
export async function ask(route, options = {}, signal) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(options))
    if (value !== undefined && value !== false) query.set(name, value === true ? '' : String(value));
  const response = await fetch(`${route}?${query}`, {signal});
  if (!response.ok) throw new Refusal(await response.text(), response.status);
  if (response.status === 204) return null;
  const body = new Uint8Array(await response.arrayBuffer()), end = body.indexOf(10);
  return {...JSON.parse(new TextDecoder().decode(body.subarray(0, end))),
          image: new Blob([body.subarray(end + 1)])};
}
