// Elements, axes, heat maps and tooltips, with no knowledge of what they show.
'use strict';

// Children that are strings become text, never markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const sum = values => values.reduce((a, b) => a + b, 0);
const greatest = (items, of) => items.reduce((a, b) => (of(b) > of(a) ? b : a), items[0]);
const ratio = (part, whole) => (whole > 0 ? part / whole : 0);
const whole = value => Math.round(value).toLocaleString('en-US');
const brief = value => value.toLocaleString('en-US', {maximumSignificantDigits: 3});
const percent = (part, all) => `${(100 * ratio(part, all)).toFixed(1)}%`;
const times = (part, all) => `${ratio(part, all).toFixed(2)}×`;

const note = text => html('p', {class: 'note'}, text);
const chart = (width, height, ...parts) => svg('svg', {viewBox: `0 0 ${width} ${height}`}, ...parts);
const label = (x, y, anchor, text) => svg('text', {x, y: y + 4, 'text-anchor': anchor}, text);
const box = (x, y, width, height, color, tip) =>
  svg('rect', {x, y, width, height, fill: color, 'data-tip': tip});
const legend = entries => html('div', {class: 'legend'}, entries.map(([color, text]) =>
  html('span', {}, html('i', {style: `background: ${color}`}), text)));

// Round values from 0 up to `most`.
function ticks(most, count) {
  if (!(most > 0)) return [0];
  const power = 10 ** Math.floor(Math.log10(most / count));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= most / count);
  return Array.from({length: Math.floor(most / step) + 1}, (_, i) => i * step);
}

// Each gives its grid, and `at`, which places a value from 0 to `most`.
function horizontalAxis(most, unit, left, right, bottom) {
  const at = value => left + ratio(value, most) * (right - left);
  return {at, grid: ticks(most, 10).flatMap(value => [
    svg('line', {class: 'rule', x1: at(value), x2: at(value), y1: 0, y2: bottom}),
    label(at(value), bottom + 10, 'middle', brief(value) + unit)])};
}
function verticalAxis(most, unit, left, right, bottom) {
  const at = value => bottom - ratio(value, most) * (bottom - 8);
  return {at, grid: ticks(most, 5).flatMap(value => [
    svg('line', {class: 'rule', x1: left, x2: right, y1: at(value), y2: at(value)}),
    label(left - 6, at(value), 'end', brief(value) + unit)])};
}

// Lightness rises throughout, so that the ramp also reads in grey.
const RAMP = [[20, 16, 60], [100, 30, 125], [200, 60, 95], [248, 145, 50], [252, 245, 170]];
function heat(fraction) {
  const at = Math.min(Math.max(fraction, 0), 1) * (RAMP.length - 1);
  const low = Math.min(Math.floor(at), RAMP.length - 2);
  return `rgb(${RAMP[low].map((c, i) => Math.round(c + (RAMP[low + 1][i] - c) * (at - low)))})`;
}

// `cells` have x, y, width, height, value and tip, and are laid over the picture.
function heatMap(picture, cells, least, most, unit) {
  const {width, height, href} = picture;
  const boxes = cells.map(cell => box(cell.x, cell.y, cell.width, cell.height,
                                      heat(ratio(cell.value - least, most - least)), cell.tip));
  return [
    svg('svg', {class: 'map', viewBox: `0 0 ${width} ${height}`},
        svg('image', {href, width, height}),
        svg('g', {opacity: 0.8, 'shape-rendering': 'crispEdges'}, boxes)),
    html('div', {class: 'ramp',
                 style: `background: linear-gradient(90deg, ${RAMP.map(c => `rgb(${c})`)})`}),
    html('div', {class: 'legend ends'}, [least, (least + most) / 2, most].map(value =>
      html('span', {}, brief(value) + unit)))];
}

document.addEventListener('mousemove', event => {
  const tooltip = document.getElementById('tooltip');
  const owner = event.target.closest?.('[data-tip]');
  tooltip.hidden = !owner;
  if (!owner) return;
  tooltip.textContent = owner.dataset.tip;
  tooltip.style.left = `${Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 20)}px`;
  tooltip.style.top = `${Math.min(event.clientY + 14, innerHeight - tooltip.offsetHeight - 8)}px`;
});
