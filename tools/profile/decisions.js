// The sections that help to decide: what to change, whether it regressed, which view is worst, and
// how far the limit is.

/** @param {Alternative} winner */
function adviceCard(winner) {
  const figures = [html('b', {}, times(winner.frame_factor)), ' a frame'];
  if (winner.run_factor) figures.push(' · ', html('b', {}, times(winner.run_factor)), ' a run');
  const image = winner.changed_pixels
    ? html('span', {class: 'changes'}, `Changes ${whole(winner.changed_pixels)} pixels.`)
    : 'The image stays the same.';
  const more = winner.note ? ` ${winner.note[0].toUpperCase()}${winner.note.slice(1)}.` : '';
  return html('li', {}, html('code', {}, winner.option), html('span', {}, figures),
              html('span', {class: 'note'}, image, more));
}

function adviceList() {
  const others = data.alternatives.filter(other => !other.wins);
  const losers = others.filter(other => other.tried)
    .map(other => `${other.option} (${times(other.frame_factor)})`);
  return [
    note(data.advice.length ? 'How many times as fast each would make a frame, and a run that ' +
                              'loads the models and draws each view once.' : 'No alternative wins.'),
    html('ul', {}, data.advice.map(adviceCard)),
    losers.length ? note(`No sure gain: ${losers.join(', ')}.`) : '',
    others.filter(other => !other.tried).map(other => note(`Not tried: ${other.option} (${other.note}).`))];
}

/** @param {NonNullable<Profile['against']>} against */
function comparison(against) {
  const {run, frames} = against;
  const verdict = run.low > 1 ? `This build is slower, by at least ${percent(run.low - 1, 1)}.`
    : run.high < 1 ? `This build is faster, by at least ${percent(1 - run.high, 1)} of the time.`
    : 'Neither build is surely faster.';
  const gate = against.fail_over === null ? ''
    : ` That ${against.fails ? 'fails' : 'passes'} --fail-over ${against.fail_over}.`;
  /** @type {(name: string, time: Compared) => string[]} */
  const row = (name, time) => [name, time.ratio.toFixed(3), `${time.low.toFixed(3)} to ${time.high.toFixed(3)}`,
                               `${brief(time.this_ms)} ms`, `${brief(time.other_ms)} ms`];
  return [
    note(`${against.program}, in ${against.runs} runs of each. A ratio above 1 means that this build is slower.`),
    html('p', {class: against.fails ? 'verdict changes' : 'verdict'},
         `${verdict}${gate} The images ${against.images_equal ? 'are equal' : 'differ'}.`),
    table(['', 'ratio', `${brief(100 * against.confidence)}% interval`, 'this', 'other'],
          [row('whole run', run), row('its frames', frames)])];
}

// Each bar is a frame's wall time, divided as the stages divide its work. Where there are more views
// than bars, a bar shows the slowest of several in a row.
function viewBars() {
  const width = widthOf('views'), left = 56, stages = busyStages(data.views);
  const step = Math.ceil(data.views.length / ((width - left) / 2));
  const shown = Array.from({length: Math.ceil(data.views.length / step)}, (_, i) =>
    greatest(data.views.slice(i * step, (i + 1) * step), view => view.frame_ms));
  const pitch = (width - left) / shown.length, gap = pitch > 4 ? pitch / 10 : 0;
  const axis = verticalAxis(1.1 * data.worst_ms, ' ms', left, width, 200);
  const bars = shown.flatMap((view, i) => {
    const x = left + pitch * i, name = view.name ? ` (${view.name})` : '';
    let ms = 0;
    const parts = stages.map(stage => {
      const own = view.stage_ms[stage.name], bottom = axis.at(ms);
      ms += view.frame_ms * ratio(own, workOf(view));
      return box(x + gap, axis.at(ms), pitch - 2 * gap, bottom - axis.at(ms), stage.color,
                 `view ${view.view}${name}: ${brief(view.frame_ms)} ms, passes: ${view.passes}\n` +
                 `${stage.name}: ${percent(own, workOf(view))} of the work`);
    });
    if (view.view === data.worst_view) parts.push(label(x + pitch / 2, axis.at(ms) - 10, 'middle', '▼'));
    if (i % Math.ceil(40 / pitch) === 0) parts.push(label(x + pitch / 2, 212, 'middle', `${i * step}`));
    return parts;
  });
  const median = axis.at(data.median_ms), worstName = data.views[data.worst_view].name;
  return [
    note(`Of ${whole(data.views.length)} views, the median (dashed) takes ${brief(data.median_ms)} ms and ` +
         `the worst (▼) ${brief(data.worst_ms)} ms. The rest of this page examines the worst, which is ` +
         `view ${data.worst_view}${worstName ? `, ${worstName}` : ''}.` +
         (step > 1 ? ` Each bar is the slowest of ${step} views.` : '')),
    chart(width, 222, axis.grid, bars,
          svg('line', {class: 'median', x1: left, x2: width, y1: median, y2: median})),
    stageLegend(stages)];
}

function cpuCounters() {
  const counters = data.limits.cpu_counters;
  if (!counters.granted)
    return note(`No cycles, instructions, cache misses or branch misses: ${counters.reason}.`);
  return table(['stage', 'cycles', 'instructions', 'per cycle', 'cache misses', 'branch misses'],
               data.limits.stages.map(({stage}) => {
                 const {cycles, instructions, cache_misses, branch_misses} = counters.stages[stage];
                 return [stage, whole(cycles), whole(instructions), ratio(instructions, cycles).toFixed(2),
                         whole(cache_misses), whole(branch_misses)];
               }));
}

function limitTable() {
  const {limits} = data;
  const rows = limits.stages.map(({stage, unit, units, ns_per_unit, ceiling, distance}) => [
    stage, `${brief(ns_per_unit)} ns/${unit}`, distance ? `${brief(distance)}×` : '', ceiling ?? '', whole(units),
    distance ? html('div', {class: 'gauge', 'data-tip': `${percent(1, distance)} of the ceiling`},
                    html('div', {class: 'bar', style: `width: ${percent(1, Math.max(distance, 1))}`})) : '']);
  return [
    note(`This machine reads ${brief(limits.read_bytes_per_second / 1e9)} GB/s, writes ` +
         `${brief(limits.write_bytes_per_second / 1e9)} GB/s, and does ` +
         `${brief(limits.vector_operations_per_second / 1e9)} billion operations a second on vectors of ` +
         `${limits.lanes}. The distance is a stage’s time over what an estimate of its least work ` +
         'would take at the ceiling that binds it.'),
    table(['stage', 'cost', 'distance', 'ceiling', 'count', 'share of the ceiling'], rows), cpuCounters()];
}
