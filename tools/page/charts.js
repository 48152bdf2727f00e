// Elements, axes, heat maps and tooltips, with no knowledge of what they show.
'use strict';

/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {Node | string | (Node | string)[]} Child */

/**
 * Children that are strings become text, never markup.
 * @template {Element} E
 * @param {E} node
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  for (const child of children.flat()) node.append(child);
  return node;
}
/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => Element} */
const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
/** @type {typeof html} */
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** @param {string} id */
function element(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no element ${id}`);
  return found;
}

/** @type {(values: number[]) => number} */
const sum = values => values.reduce((a, b) => a + b, 0);
/** @type {<T>(items: T[], of: (item: T) => number) => T} */
const greatest = (items, of) => items.reduce((a, b) => (of(b) > of(a) ? b : a), items[0]);
/** @type {(part: number, whole: number) => number} */
const ratio = (part, whole) => (whole > 0 ? part / whole : 0);
const whole = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0}).format;
const brief = new Intl.NumberFormat('en-US', {maximumSignificantDigits: 3}).format;
/** @type {(part: number, all: number) => string} */
const percent = (part, all) => `${(100 * ratio(part, all)).toFixed(1)}%`;
/** @type {(part: number, all?: number) => string} */
const times = (part, all = 1) => `${ratio(part, all).toFixed(2)}×`;

/** @type {(text: string) => Element} */
const note = text => html('p', {class: 'note'}, text);
/** @type {(width: number, height: number, ...parts: Child[]) => Element} */
const chart = (width, height, ...parts) => svg('svg', {viewBox: `0 0 ${width} ${height}`}, ...parts);
/** @type {(x: number, y: number, anchor: string, text: string) => Element} */
const label = (x, y, anchor, text) => svg('text', {x, y: y + 4, 'text-anchor': anchor}, text);
/** @type {(x: number, y: number, width: number, height: number, color: string, tip: string) => Element} */
const box = (x, y, width, height, color, tip) =>
  svg('rect', {x, y, width, height, fill: color, 'data-tip': tip});
/** @type {(entries: [color: string, text: string][]) => Element} */
const legend = entries => html('div', {class: 'legend'}, entries.map(([color, text]) =>
  html('span', {}, html('i', {style: `background: ${color}`}), text)));

/**
 * A table that scrolls by itself if the page is too narrow for it.
 * @type {(headings: string[], rows: Child[][]) => Element}
 */
const table = (headings, rows) => html('div', {class: 'scrolls'}, html('table', {class: 'ruled'},
  html('tr', {}, headings.map(text => html('th', {}, text))),
  rows.map(cells => html('tr', {}, cells.map(cell => html('td', {}, cell))))));

/**
 * Charts are drawn at the width of their sections, so that their text keeps its size.
 * @type {(id: string) => number}
 */
const widthOf = id => Math.max(240, element(id).clientWidth - 32);

/**
 * Round values from 0 up to `most`.
 * @param {number} most
 * @param {number} count about how many
 */
function ticks(most, count) {
  if (!(most > 0)) return [0];
  const power = 10 ** Math.floor(Math.log10(most / count));
  const step = power * ([1, 2, 5].find(factor => factor * power >= most / count) ?? 10);
  return Array.from({length: Math.floor(most / step) + 1}, (_, i) => i * step);
}

/**
 * An axis gives its grid, and `at`, which places a value from 0 to `most`.
 * @typedef {(most: number, unit: string, left: number, right: number, bottom: number) =>
 *           {at: (value: number) => number, grid: Element[]}} Axis
 */

/** @type {Axis} */
function horizontalAxis(most, unit, left, right, bottom) {
  /** @param {number} value */
  const at = value => left + ratio(value, most) * (right - left);
  return {at, grid: ticks(most, Math.max(2, (right - left) / 80)).flatMap(value => [
    svg('line', {class: 'rule', x1: at(value), x2: at(value), y1: 0, y2: bottom}),
    label(at(value), bottom + 10, 'middle', brief(value) + unit)])};
}

/** @type {Axis} */
function verticalAxis(most, unit, left, right, bottom) {
  /** @param {number} value */
  const at = value => bottom - ratio(value, most) * (bottom - 8);
  return {at, grid: ticks(most, 5).flatMap(value => [
    svg('line', {class: 'rule', x1: left, x2: right, y1: at(value), y2: at(value)}),
    label(left - 6, at(value), 'end', brief(value) + unit)])};
}

// Lightness rises throughout, so that the ramp also reads in grey.
const RAMP = [[20, 16, 60], [100, 30, 125], [200, 60, 95], [248, 145, 50], [252, 245, 170]];

/** @param {number} fraction */
function heat(fraction) {
  const at = Math.min(Math.max(fraction, 0), 1) * (RAMP.length - 1);
  const low = Math.min(Math.floor(at), RAMP.length - 2);
  return `rgb(${RAMP[low].map((c, i) => Math.round(c + (RAMP[low + 1][i] - c) * (at - low)))})`;
}

/** @type {(least: number, most: number, unit: string) => Element[]} */
const heatLegend = (least, most, unit) => [
  html('div', {class: 'ramp', style: `background: linear-gradient(90deg, ${RAMP.map(c => `rgb(${c})`)})`}),
  html('div', {class: 'legend ends'}, [least, (least + most) / 2, most].map(value =>
    html('span', {}, brief(value) + unit)))];

/**
 * Lays the cells over the picture, coloured by their values from `least` to `most`.
 * @param {{width: number, height: number, href: string}} picture
 * @param {{x: number, y: number, width: number, height: number, value: number, tip: string}[]} cells
 * @param {number} least
 * @param {number} most
 * @param {string} unit
 */
function heatMap(picture, cells, least, most, unit) {
  const {width, height, href} = picture;
  const boxes = cells.map(cell => box(cell.x, cell.y, cell.width, cell.height,
                                      heat(ratio(cell.value - least, most - least)), cell.tip));
  return [
    svg('svg', {class: 'map', viewBox: `0 0 ${width} ${height}`},
        svg('image', {href, width, height}),
        svg('g', {opacity: 0.8, 'shape-rendering': 'crispEdges'}, boxes)),
    ...heatLegend(least, most, unit)];
}

document.addEventListener('mousemove', event => {
  const tooltip = element('tooltip');
  const owner = event.target instanceof Element ? event.target.closest('[data-tip]') : null;
  tooltip.hidden = !owner;
  if (!owner) return;
  tooltip.textContent = owner.getAttribute('data-tip');
  const left = Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 20);
  tooltip.style.left = `${Math.max(left, 0)}px`;
  tooltip.style.top = `${Math.min(event.clientY + 14, innerHeight - tooltip.offsetHeight - 8)}px`;
});
