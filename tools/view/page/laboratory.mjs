// The laboratory's figures, running chart, funnel and overlays, from the drafts that are measured.

/** @typedef {import('./server.mjs').Frame} Frame */
/** @typedef {{x: number, y: number, width: number, height: number, value: number}} Cell */

const BARS = 90, AXIS_WIDTH = 42;
export const TILE_FRAMES = 3;
const MEAN_MS = 500; // the figures are means over so much work
const TEXT_MS = 250; // and change no oftener than can be read

/** @type {Stage[]} */
const STAGES = [...allStages,
  {name: 'effects', color: '#e5d352', meaning: 'ambient occlusion, edges and painting'},
  {name: 'encode', color: '#566074', meaning: 'compressing the picture'}];

export const compact = new Intl.NumberFormat('en-US', {notation: 'compact', maximumSignificantDigits: 3}).format;

/**
 * Sizes a canvas, clears it, and gives a context that counts in these units.
 * @param {string} id
 * @param {number} width
 * @param {number} height
 * @param {number} density
 */
function clearCanvas(id, width, height, density) {
  const canvas = /** @type {HTMLCanvasElement} */ (element(id));
  if (canvas.width !== Math.round(width * density)) canvas.width = Math.round(width * density);
  if (canvas.height !== Math.round(height * density)) canvas.height = Math.round(height * density);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  context.setTransform(density, 0, 0, density, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}

/**
 * Each tile's stages and passes, added up.
 * @param {number[][]} events
 */
function tileCells(events) {
  /** @type {Map<string, Cell>} */
  const cells = new Map();
  for (const [x, y, width, height, ms] of events) {
    const key = String([x, y, width, height]);
    cells.set(key, {x, y, width, height, value: ms + (cells.get(key)?.value ?? 0)});
  }
  return cells;
}

export class Laboratory {
  /** @type {{stage_ms: ByStage, switched: string}[]} Each frame's wall time, divided as its work is. */
  #frames = [];
  /** @type {FunnelRow[] | undefined} */
  #funnel;
  /** @type {Child[]} */
  #overlayLegend = [];
  /** @type {Map<string, Cell>[]} */
  #tileFrames = [];
  /** @type {Set<string>} The funnel's rows that have had a triangle since the last switch. */
  #usedRows = new Set();
  #switched = '';
  #textMs = -Infinity;

  /** @param {number} triangles */
  constructor(triangles) { this.triangles = triangles; }

  /**
   * The chart marks the next frame, and the figures start afresh from it.
   * @param {string} text
   */
  noteSwitch(text) {
    this.#switched = text;
    this.#tileFrames = [];
    this.#usedRows.clear();
  }

  /**
   * @param {Frame} frame
   * @param {number} width of its picture
   * @param {number} height
   */
  add(frame, width, height) {
    const {stage_ms: stages} = frame;
    if (!stages) return;
    const share = ratio(frame.draw_ms, workOf({stage_ms: stages}));
    const drawing = Object.fromEntries(Object.entries(stages).map(([name, ms]) => [name, ms * share]));
    this.#frames = [...this.#frames.slice(1 - BARS), {
      stage_ms: {...drawing, effects: frame.effects_ms, encode: frame.encode_ms}, switched: this.#switched}];
    this.#switched = '';
    for (const row of frame.funnel ?? []) if (row.count || row.role === 'total') this.#usedRows.add(row.label);
    this.#funnel = frame.funnel?.filter(row => this.#usedRows.has(row.label));
    this.#drawChart();
    this.#drawOverlay(frame, width, height);
    if (performance.now() > this.#textMs + TEXT_MS) this.writeFigures();
  }

  writeFigures() {
    if (!this.#frames.length) return;
    this.#textMs = performance.now();
    /** @type {{stage_ms: ByStage}[]} */
    const latest = [];
    for (const frame of [...this.#frames].reverse()) {
      latest.push(frame);
      if (frame.switched || sum(latest.map(workOf)) > MEAN_MS) break;
    }
    /** @param {string} stage */
    const mean = stage => sum(latest.map(frame => frame.stage_ms[stage])) / latest.length;
    const drawMs = sum(allStages.map(({name}) => mean(name))), allMs = drawMs + mean('effects') + mean('encode');
    element('figures').replaceChildren(...[
      [brief(drawMs), 'ms to draw'], [brief(ratio(1000, allMs)), 'frames a second'],
      [compact(ratio(1000 * this.triangles, drawMs)), 'triangles a second']
    ].map(([figure, meaning]) => html('div', {}, html('b', {}, figure), meaning)));
    element('stages').replaceChildren(legend(STAGES.filter(({name}) => mean(name) > allMs / 200)
      .map(({name, color}) => [color, `${name} ${mean(name).toFixed(1)} ms`])));
    element('funnel').replaceChildren(this.#funnel ? funnelTable(this.#funnel) : note('Ray casting has none.'));
    element('overlay-legend').replaceChildren(...this.#overlayLegend.flat());
  }

  #drawChart() {
    const {clientWidth: width, clientHeight: height} = element('history');
    const context = clearCanvas('history', width, height, devicePixelRatio);
    const style = getComputedStyle(document.body), frames = this.#frames;
    // One stray frame may be cut off, so that it does not flatten the rest.
    const [longest, second = longest] = frames.map(workOf).sort((a, b) => b - a);
    const most = 1.1 * Math.max(second, workOf(frames[frames.length - 1])), bottom = height - 6;
    const pitch = (width - AXIS_WIDTH) / BARS, top = 14;
    /** @param {number} ms */
    const at = ms => bottom - Math.min(ratio(ms, most), 1) * (bottom - top);
    context.font = `11px ${style.fontFamily}`;
    context.textAlign = 'right';
    for (const ms of ticks(most, 4)) {
      context.fillStyle = style.getPropertyValue('--rule');
      context.fillRect(AXIS_WIDTH, Math.round(at(ms)), width, 1);
      context.fillStyle = style.getPropertyValue('--faint');
      context.fillText(`${brief(ms)} ms`, AXIS_WIDTH - 4, at(ms) + 4, AXIS_WIDTH - 4);
    }
    let labelEnd = width;
    for (let age = 0; age < frames.length; age++) {
      const {stage_ms: stages, switched} = frames[frames.length - 1 - age], x = width - pitch * (age + 1);
      let ms = 0;
      for (const {name, color} of STAGES) {
        context.fillStyle = color;
        context.fillRect(x, at(ms), pitch - 0.5, at(ms + stages[name]) - at(ms));
        ms += stages[name];
      }
      if (!switched) continue;
      context.fillStyle = style.getPropertyValue('--ink');
      context.fillRect(x - 1, top - 2, 1, bottom - top + 2);
      // A label stands to the right of its line, as far as there is room.
      const length = context.measureText(switched).width, end = Math.min(x + 3 + length, labelEnd);
      if (end < x) continue;
      context.fillText(switched, end, 9);
      labelEnd = end - length - 6;
    }
  }

  /**
   * A tile whose thread was interrupted, as by this very browser, would outshine the rest. So each
   * takes its best time of the last few frames.
   * @param {number[][]} events
   */
  #bestTiles(events) {
    const latest = tileCells(events), frames = this.#tileFrames = [...this.#tileFrames.slice(1 - TILE_FRAMES), latest];
    return [...latest].map(([key, cell]) =>
      ({...cell, value: Math.min(...frames.map(frame => frame.get(key)?.value ?? Infinity))}));
  }

  /**
   * @param {Frame} frame
   * @param {number} width
   * @param {number} height
   */
  #drawOverlay({tiles, overdraw}, width, height) {
    const cells = overdraw ? overdrawCells(overdraw, width, height) : this.#bestTiles(tiles ?? []);
    element('overlay').hidden = !cells.length;
    this.#overlayLegend = [];
    if (!cells.length) return;
    const least = overdraw ? 1 : 0, most = overdraw ? mostOverdraw(cells) : greatest(cells, cell => cell.value).value;
    const context = clearCanvas('overlay', width, height, 1);
    for (const cell of cells) {
      context.fillStyle = heat(ratio(cell.value - least, most - least));
      context.fillRect(cell.x, cell.y, cell.width, cell.height);
    }
    this.#overlayLegend = [heatLegend(least, most, overdraw ? '×' : ' ms'),
                           note(overdraw ? 'Fragments for each covered pixel.' : `All stages after binning, at the best of ${TILE_FRAMES} frames.`)];
  }
}
