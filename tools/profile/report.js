// Describes the examined frame, and fills every section of the report.
const picture = {width: data.width, height: data.height,
                 href: element('picture').getAttribute('src') ?? ''};
const scalar = data.isas[0], chosen = data.isas[data.isas.length - 1], {threads} = data;
const stages = busyStages([chosen]);
const events = data.timeline.events.map(
  ([stage, thread, begin, end, x, y, width]) => ({stage, thread, begin, end, x, y, width}));
const tiles = data.tiles.map(
  ([x, y, width, height, ms, triangles]) => ({x, y, width, height, ms, triangles}));

/**
 * @param {(tile: typeof tiles[0]) => number} of
 * @param {string} unit
 */
function tileMap(of, unit) {
  const cells = tiles.map(tile => ({...tile, value: of(tile), tip:
    `${tile.width}×${tile.height} at ${tile.x}, ${tile.y}\n${brief(tile.ms)} ms\n` +
    `${whole(tile.triangles)} triangles drawn`}));
  return heatMap(picture, cells, 0, of(greatest(tiles, of)), unit);
}

/** @param {Overdraw} overdraw */
function overdrawMap(overdraw) {
  const {size} = overdraw;
  const cells = overdrawCells(overdraw, data.width, data.height).map(cell => ({...cell, tip:
    `${times(cell.value)} at ${cell.x}, ${cell.y}\n${whole(cell.fragments)} fragments on ` +
    `${whole(cell.covered)} pixels`}));
  return [note(`Fragments per covered pixel, drawn in ${size}-pixel tiles.`),
          heatMap(picture, cells, 1, mostOverdraw(cells), '×')].flat();
}

function stageBars() {
  const totals = data.isas.map(workOf), bottom = 32 * data.isas.length, width = widthOf('stages');
  const axis = horizontalAxis(Math.max(...totals), ' ms', 52, width - 70, bottom);
  const bars = data.isas.flatMap((isa, row) => {
    let ms = 0;
    const parts = stages.map(({name, color, meaning}) => {
      const own = isa.stage_ms[name], left = axis.at(ms);
      ms += own;
      return box(left, 32 * row + 4, axis.at(ms) - left, 24, color,
                 `${name}: ${meaning}\n${brief(own)} ms, ${percent(own, totals[row])}`);
    });
    return [label(44, 32 * row + 16, 'end', isa.name), ...parts,
            label(axis.at(ms) + 8, 32 * row + 16, 'start', `${brief(ms)} ms`)];
  });
  /** @type {(isa: Isa, of: (isa: Isa) => number) => string} */
  const cell = (isa, of) =>
    `${brief(of(isa))} ms${isa === scalar ? '' : ` · ${times(of(scalar), of(isa))}`}`;
  return [note('Time summed over threads in the best measured frame, with the speed-up over ' +
               `scalar. Wall time is with measuring off (${chosen.name}: best of ${data.frames}).`),
          chart(width, bottom + 22, axis.grid, bars), stageLegend(stages),
          table(['', ...stages.map(stage => stage.name), 'all stages', 'frame, wall time'],
                data.isas.map(isa => [isa.name, ...stages.map(({name}) => cell(isa, of => of.stage_ms[name])),
                                      cell(isa, workOf), cell(isa, of => of.frame_ms)]))];
}

function timeline() {
  const pitch = Math.max(4, Math.min(32, Math.floor(512 / threads))), bottom = pitch * threads;
  const width = widthOf('timeline');
  const axis = horizontalAxis(data.timeline.frame_ms, ' ms', 64, width - 20, bottom);
  const slices = events.map(e => box(
    axis.at(e.begin), pitch * (e.thread + 0.125), axis.at(e.end) - axis.at(e.begin), pitch * 0.75,
    allStages[e.stage].color, `${allStages[e.stage].name}, ${brief(e.end - e.begin)} ms` +
      (e.width ? `\ntile at ${e.x}, ${e.y}` : '')));
  const names = Array.from({length: threads}, (_, thread) => thread)
    .filter(thread => thread % Math.ceil(14 / pitch) === 0)
    .map(thread => label(56, pitch * (thread + 0.5), 'end', `thread ${thread}`));
  return [note(`The best measured ${chosen.name} frame. A gap is waiting, or counting the ` +
               'triangles that are visible, which is charged to no stage.'),
          chart(width, bottom + 22, axis.grid, names, slices), stageLegend(stages)];
}

const funnel = () => [
  note('What became of the triangles. Below “handed to the tiles”, a triangle counts once for each ' +
       'tile that meets it. A prepared mesh is handed over whole, and the tiles skip most of it a ' +
       'box at a time.'), funnelTable(data.funnel)];

/** @param {number} bin */
const area = bin => {
  const power = data.sizes.least_power + bin;
  return power < 0 ? `1/${2 ** -power}` : whole(2 ** power);
};

/** @param {number} bin */
function areaRange(bin) {
  if (!bin) return `under ${area(1)}`;
  return bin + 1 < data.sizes.counts.length ? `${area(bin)} to ${area(bin + 1)}` : `over ${area(bin)}`;
}

function sizeHistogram() {
  const {counts, step, least_power} = data.sizes, all = sum(counts);
  const width = widthOf('sizes'), pitch = (width - 60) / counts.length;
  const axis = verticalAxis(100 * ratio(Math.max(...counts), all), '%', 44, width - 16, 180);
  const bars = counts.flatMap((count, bin) => {
    const x = 44 + pitch * bin, top = axis.at(100 * ratio(count, all));
    const bar = box(x + 1, top, pitch - 2, 180 - top, least_power + bin < 0 ? '#9dbcf0' : '#2f6fde',
                    `${areaRange(bin)} pixels\n${whole(count)} triangles, ${percent(count, all)}`);
    return (least_power + bin) % (width < 420 ? 8 : 4) ? [bar] : [bar, label(x, 192, 'middle', area(bin))];
  });
  return [note(`${whole(all)} triangles in view and clear of the near and far planes` +
               (step > 1 ? `, from an even sample of one in ${whole(step)}.` : '.')),
          chart(width, 218, axis.grid, bars,
                label(width / 2, 210, 'middle', 'area on screen, pixels (paler: under one)'))];
}

function scalingChart() {
  const alone = data.scaling[0].frame_ms, width = widthOf('scaling');
  /** @typedef {(point: Profile['scaling'][0]) => number} Measure */
  /** @type {Measure} */
  const gain = point => ratio(alone, point.frame_ms);
  const axis = verticalAxis(Math.max(threads, ...data.scaling.map(gain)), '×', 44, width - 16, 180);
  /** @param {number} count */
  const x = count => 44 + (width - 90) * count / threads;
  /** @type {(of: Measure, attributes: Attributes) => Element} */
  const line = (of, attributes) => svg('polyline', {fill: 'none', 'stroke-width': 2, ...attributes,
    points: data.scaling.map(point => `${x(point.threads)},${axis.at(of(point))}`).join(' ')});
  const dots = data.scaling.flatMap(point => [
    svg('circle', {cx: x(point.threads), cy: axis.at(gain(point)), r: 5, fill: '#2f6fde',
                   'data-tip': `${point.threads} threads: ${brief(point.frame_ms)} ms, ` +
                               times(alone, point.frame_ms)}),
    label(x(point.threads), 192, 'middle', point.threads * 40 < threads ? '' : `${point.threads}`)]);
  return [note('Speed-up of the whole frame over one thread, with measuring off.'),
          chart(width, 218, axis.grid, line(p => p.threads, {stroke: '#b4bcc9', 'stroke-dasharray': 5}),
                line(gain, {stroke: '#2f6fde'}), dots, label(width / 2, 210, 'middle', 'threads')),
          legend([['#2f6fde', 'measured'], ['#b4bcc9', 'ideal']])];
}

function* findings() {
  /** @param {Stage} stage */
  const ms = stage => chosen.stage_ms[stage.name];
  const total = workOf(chosen), longest = greatest(stages, ms);
  yield [`The ${longest.name} stage takes ${percent(ms(longest), total)} of the work.`,
         `That is ${brief(ms(longest))} ms over all threads, spent on ${longest.meaning}.`];
  if (chosen !== scalar) {
    const weakest = greatest(stages.filter(stage => ms(stage) > total / 20),
                             stage => ratio(ms(stage), scalar.stage_ms[stage.name]));
    yield [`${chosen.name} draws the frame ${times(scalar.frame_ms, chosen.frame_ms)} as fast as scalar.`,
           `Of the stages above 5% of the work, ${weakest.name} gains least: ` +
           `${times(scalar.stage_ms[weakest.name], ms(weakest))}.`];
  }
  const slowest = greatest(tiles, tile => tile.ms);
  yield [`The slowest tile takes ${percent(slowest.ms, total / threads)} of a thread’s share.`,
         `It lies at ${slowest.x}, ${slowest.y} and takes ${brief(slowest.ms)} ms, ` +
         `${times(slowest.ms * tiles.length, sum(tiles.map(tile => tile.ms)))} the mean. ` +
         'No number of threads makes a frame shorter than its slowest tile.'];
  const {counts, least_power} = data.sizes, all = sum(counts);
  if (all) {
    const median = counts.findIndex((_, bin) => 2 * sum(counts.slice(0, bin + 1)) >= all);
    yield [`${percent(sum(counts.slice(0, -least_power)), all)} of the triangles in view are ` +
           'smaller than a pixel.', `The median area is ${areaRange(median)} pixels.`];
  }
  const [drawn, , visible] = data.funnel.slice(-3);
  if (drawn?.count) {
    yield [`${percent(visible.count, drawn.count)} of what is drawn shows in the picture.`,
           `The other ${whole(drawn.count - visible.count)} triangles are covered by something nearer, ` +
           'or miss every sample in their box.'];
  }
}

const uncounted = () => [note('Ray casting does not count this.')];
/** @type {(draw: () => Child[]) => Child[]} */
const rasterized = draw => (data.funnel.length ? draw() : uncounted());

/** @type {Record<string, ?Child[]>} A section that is null has nothing to show. */
const sections = {
  advice: adviceList(),
  against: data.against && comparison(data.against),
  views: data.views.length > 1 ? viewBars() : null,
  limits: limitTable(),
  findings: [...findings()].map(([head, rest]) => html('li', {}, html('b', {}, head), rest)),
  facts: data.facts.map(fact => html('div', {class: 'fact'},
    html('h2', {}, fact.label), html('b', {}, fact.figure), note(fact.detail))),
  'tile-time': [note('All stages after binning; each tile at its best.'), tileMap(tile => tile.ms, ' ms')],
  'tile-triangles': rasterized(() =>
    [note('Those that were drawn.'), tileMap(tile => tile.triangles, '')]),
  overdraw: data.overdraw ? overdrawMap(data.overdraw) : uncounted(),
  stages: stageBars(),
  timeline: timeline(),
  funnel: rasterized(funnel),
  sizes: sizeHistogram(),
  scaling: scalingChart()};
for (const [id, parts] of Object.entries(sections)) {
  if (parts) fill(element(id), {}, parts);
  else element(id).remove();
}
