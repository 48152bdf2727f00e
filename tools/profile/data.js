// The JSON that description.c wrote, as far as the page reads it.

/** @typedef {{name: string, frame_ms: number, stage_ms: ByStage}} Isa */
/** @typedef {{view: number, name: ?string, frame_ms: number, stage_ms: ByStage, passes: number}} View */
/** @typedef {{this_ms: number, other_ms: number, ratio: number, low: number, high: number}} Compared */

/**
 * @typedef {object} Alternative Those that were not tried have only the first four.
 * @property {string} option
 * @property {boolean} tried
 * @property {boolean} wins
 * @property {?string} note
 * @property {number} frame_factor
 * @property {?number} run_factor
 * @property {number} changed_pixels
 */

/**
 * @typedef {object} Limits
 * @property {number} read_bytes_per_second
 * @property {number} write_bytes_per_second
 * @property {number} vector_operations_per_second
 * @property {number} lanes
 * @property {{stage: string, unit: string, units: number, ns_per_unit: number, ceiling: ?string,
 *             distance: ?number}[]} stages
 * @property {{granted: false, reason: string} |
 *            {granted: true, stages: Record<string, Record<string, number>>}} cpu_counters
 */

/**
 * @typedef {object} Profile
 * @property {number} width
 * @property {number} height
 * @property {number} threads
 * @property {number} frames
 * @property {Alternative[]} advice
 * @property {Alternative[]} alternatives
 * @property {View[]} views
 * @property {number} median_ms
 * @property {number} worst_ms
 * @property {number} worst_view
 * @property {Limits} limits
 * @property {?{program: string, runs: number, confidence: number, run: Compared, frames: Compared,
 *              images_equal: boolean, fail_over: ?number, fails: boolean}} against
 * @property {FunnelRow[]} funnel
 * @property {{label: string, figure: string, detail: string}[]} facts
 * @property {Isa[]} isas
 * @property {{threads: number, frame_ms: number}[]} scaling
 * @property {{least_power: number, step: number, counts: number[]}} sizes
 * @property {{frame_ms: number, stages: string[], events: number[][]}} timeline
 * @property {number[][]} tiles
 * @property {?Overdraw} overdraw
 */

/** @type {Profile} */
const data = JSON.parse(element('data').textContent ?? '');
