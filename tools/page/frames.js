// What the report and the viewer both show of a measured frame: its stages, funnel and overdraw.

/** @typedef {Record<string, number>} ByStage */
/** @typedef {{name: string, color: string, meaning: string}} Stage */
/** @typedef {{label: string, role: 'total' | 'loss' | 'gain', count: number}} FunnelRow */
/** @typedef {{size: number, cells: number[][]}} Overdraw */

/** @type {Stage[]} In the order of zt_stage. */
const allStages = [
  {name: 'place', color: '#8c97a8', meaning: 'placing instances and binning their boxes'},
  {name: 'order', color: '#a9714b', meaning: 'what the method builds before it draws'},
  {name: 'bin', color: '#2f6fde', meaning: 'transforming, culling and binning triangles'},
  {name: 'raster', color: '#f0932b', meaning: 'drawing binned triangles'},
  {name: 'walk', color: '#d6455d', meaning: 'walking hierarchies and drawing what they hold'},
  {name: 'resolve', color: '#8e5bd0', meaning: 'turning samples into depth and ids'},
  {name: 'shade', color: '#1fa58a', meaning: 'computing colour'}];

/** @type {(frame: {stage_ms: ByStage}) => number} */
const workOf = frame => sum(Object.values(frame.stage_ms));

/**
 * A stage with nothing to do still takes a moment, so this keeps those that count in some frame.
 * @type {(frames: {stage_ms: ByStage}[]) => Stage[]}
 */
const busyStages = frames =>
  allStages.filter(({name}) => frames.some(frame => frame.stage_ms[name] > workOf(frame) / 1000));

/** @type {(stages: Stage[]) => Element} */
const stageLegend = stages => legend(stages.map(stage => [stage.color, stage.name]));

/**
 * Each loss is cut from the right end of what is left and each gain is added there, so the bars add
 * up as the numbers do.
 * @param {FunnelRow[]} funnel
 */
function funnelTable(funnel) {
  const all = funnel[0].count, most = Math.max(...funnel.map(row => row.count));
  let left = all;
  return html('table', {class: 'funnel'}, funnel.map(({label: text, role, count}, i) => {
    const start = {total: 0, loss: left - count, gain: left}[role];
    left = role === 'loss' ? start : start + count;
    const sign = i ? {total: '= ', loss: '− ', gain: '+ '}[role] : '';
    const style = `margin-left: ${percent(start, most)}; width: ${percent(count, most)}`;
    return html('tr', {class: role}, html('td', {}, sign + text), html('td', {}, whole(count)),
                html('td', {}, percent(count, all)), html('td', {}, html('div', {class: 'bar', style})));
  }));
}

/**
 * A cell's value is its fragments for each covered pixel.
 * @param {Overdraw} overdraw
 * @param {number} width of the picture
 * @param {number} height
 */
const overdrawCells = ({size, cells}, width, height) => cells.map(([x, y, fragments, covered]) => ({
  x, y, width: Math.min(size, width - x), height: Math.min(size, height - y), fragments, covered,
  value: fragments / covered}));

/** @type {(cells: {value: number}[]) => number} */
const mostOverdraw = cells => Math.max(2, Math.ceil(greatest(cells, cell => cell.value)?.value ?? 0));
