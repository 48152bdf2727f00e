// The settings, which are options of `ztile render`, and the controls that change them.
import {add, cross, numbers, scale, turn, unit, written} from './camera.mjs';

/** @typedef {import('./server.mjs').Options} Options */
/** @typedef {[value: Options[string], text: string]} Choice */

// The settings whose values say enough without their names.
const TELLING = new Set(['isa', 'path', 'method', 'show', 'overlay']);

/** @type {(...words: string[]) => Choice[]} */
const words = (...all) => all.map(word => [word, word]);

/**
 * @param {string} text
 * @param {() => void} action
 * @param {Attributes} [attributes]
 */
export function button(text, action, attributes = {}) {
  const made = html('button', attributes, text);
  made.addEventListener('click', action);
  return made;
}

/** @type {(text: string, help: string, control: Element) => Element} */
const row = (text, help, control) =>
  html('div', {class: 'control', role: 'group', 'aria-label': text, title: help}, html('span', {}, text), control);

/**
 * @param {Attributes} attributes
 * @param {(value: string) => void} changed
 */
function input(attributes, changed) {
  const made = fill(document.createElement('input'), attributes, []);
  made.addEventListener('input', () => changed(made.value));
  return made;
}

export class Settings {
  /** What is no option of the command. */
  own = /** @type {Options} */ ({overlay: 'none', 'moving-occlusion': 'off'});
  /** @type {(() => void)[]} */
  #refreshers = [];

  /**
   * @param {import('./server.mjs').Scene} scene
   * @param {Options} options those that differ from the command's defaults
   * @param {(what: string) => void} changed hears a word or two for the change
   */
  constructor(scene, options, changed) {
    this.scene = scene;
    this.given = {...options};
    this.changed = changed;
    if (options.isa === 'auto') delete this.given.isa;
    if (options.path === 'auto') delete this.given.path;
    if (!Number(options.threads)) delete this.given.threads;
    this.#addLook();
    this.#addLight();
    this.#addSwitches();
    this.#refresh();
  }

  /** The options, without those that the lighting has no use for and would refuse. */
  get options() {
    const {sky, sun, ...rest} = this.given;
    return /** @type {Options} */ ({...rest, sky: rest.lighting === 'world' && sky, sun: rest.lighting !== 'none' && sun});
  }

  /** The same for a draft. */
  get draftOptions() {
    return {...this.options, samples: 1, ...this.own['moving-occlusion'] === 'off' && {'ambient-occlusion': 'off'}};
  }

  /**
   * @param {string} name
   * @param {Options[string]} value
   * @param {string} [text] what the value is called
   */
  set(name, value, text = '') {
    (name in this.own ? this.own : this.given)[name] = value;
    this.#refresh();
    this.changed(TELLING.has(name) ? text : `${name.replace(/^no-/, '')} ${text}`);
  }

  #refresh() {
    for (const refresh of this.#refreshers) refresh();
  }

  /**
   * Buttons of which one is pressed. The default is not sent, so that the copied command stays short.
   * @param {string} name
   * @param {Choice[]} choices
   * @param {Options[string]} usual the command's default
   * @param {(value: Options[string]) => boolean} [possible]
   */
  #choices(name, choices, usual, possible = () => true) {
    return html('div', {class: 'choices', 'data-option': name}, choices.map(([value, text]) => {
      const made = button(text, () => this.set(name, value === usual ? undefined : value, text), {name: text});
      this.#refreshers.push(() => {
        made.ariaPressed = String(value === (this.own[name] ?? this.given[name] ?? usual));
        made.toggleAttribute('disabled', !possible(value));
      });
      return made;
    }));
  }

  /**
   * The default, or a colour that is picked.
   * @param {string} name
   * @param {string} usual what the default is called
   * @param {string} suggestion
   */
  #color(name, usual, suggestion) {
    const given = String(this.given[name]);
    const picker = input({type: 'color', value: /^#[0-9a-f]{6}$/i.test(given) ? given : suggestion,
                          'aria-label': name}, value => this.set(name, value));
    return html('div', {class: 'inline'},
                this.#switch(name, usual, 'other', () => picker.value), picker);
  }

  /**
   * For an option that is either absent or has a value from other controls.
   * @param {string} name
   * @param {string} offText
   * @param {string} onText
   * @param {() => string} value
   */
  #switch(name, offText, onText, value) {
    const off = button(offText, () => this.set(name, undefined), {name: offText});
    const on = button(onText, () => this.set(name, value()), {name: onText});
    this.#refreshers.push(() => {
      off.ariaPressed = String(!this.options[name]);
      on.ariaPressed = String(Boolean(this.options[name]));
    });
    return html('div', {class: 'choices', 'data-option': name}, off, on);
  }

  #addLook() {
    fill(element('picture-controls'), {}, [
      row('Show', '--show', this.#choices('show', words('color', 'depth', 'normals', 'ids', 'wireframe'), 'color')),
      row('Shading', '--shading', this.#choices('shading', words('smooth', 'flat'), 'smooth')),
      row('Edges', '--edges: silhouettes and creases', this.#choices('edges', [[false, 'off'], [true, 'on']], false)),
      row('Samples', '--samples: in a pixel, at rest', this.#choices('samples', words('1', '4', '8'), '4')),
      row('Colour', '--color', this.#color('color', 'the model’s', '#e0a458')),
      row('Background', '--background', this.#color('background', 'slate', '#ffffff'))]);
  }

  #addLight() {
    // The sun's bearing is measured from the model's front, which is +Z unless Z is up.
    const {up} = this.scene, front = up[2] ? [0, -1, 0] : [0, 0, 1];
    const angles = {bearing: -40, height: 50}, radians = Math.PI / 180;
    if (this.given.sun) {
      const sun = unit(numbers(this.given.sun));
      const [x, y, z] = [cross(up, front), up, front].map(axis => sum(axis.map((value, i) => value * sun[i])));
      Object.assign(angles, {bearing: Math.round(Math.atan2(x, z) / radians), height: Math.round(Math.asin(y) / radians)});
    }
    const sun = () => written(add(scale(turn(front, up, angles.bearing * radians), Math.cos(angles.height * radians)),
                                  up, Math.sin(angles.height * radians)), 3);
    /** @type {(angle: keyof angles, most: number) => Element} */
    const slider = (angle, most) => this.#slider(`sun ${angle}`, -most, most, angles[angle], '°', value => {
      angles[angle] = value;
      this.set('sun', sun());
    });
    const sunRows = html('div', {},
      row('Sun', '--sun: a light that casts shadows', this.#switch('sun', 'off', 'on', sun)),
      row('Its bearing', '--sun', slider('bearing', 180)), row('Its height', '--sun', slider('height', 90)));
    this.#refreshers.push(() => sunRows.toggleAttribute('inert', this.given.lighting === 'none'));
    fill(element('light-controls'), {}, [
      row('Lighting', '--lighting: moving with the camera, fixed in the world, or the stored colours',
          this.#choices('lighting', words('studio', 'world', 'none'), 'studio')),
      sunRows,
      row('Occlusion', '--ambient-occlusion: darkens pockets and contacts',
          this.#choices('ambient-occlusion', words('auto', 'on', 'off'), 'auto')),
      row('While moving', 'Whether drafts have ambient occlusion too, which slows them',
          this.#choices('moving-occlusion', [['off', 'no occlusion'], ['on', 'keep it']], undefined))]);
  }

  /**
   * @param {string} name
   * @param {number} min
   * @param {number} max
   * @param {number} value
   * @param {string} suffix
   * @param {(value: number) => void} changed
   */
  #slider(name, min, max, value, suffix, changed) {
    const shown = html('output', {}, value + suffix);
    return html('div', {class: 'inline'}, input({type: 'range', min, max, value, 'aria-label': name}, text => {
      shown.textContent = text + suffix;
      changed(Number(text));
    }), shown);
  }

  #addSwitches() {
    const {isas, prepared, threads, most_threads: most} = this.scene;
    const counts = Array.from({length: most}, (_, i) => String(i + 1));
    const threadControl = most <= 8 ? this.#choices('threads', words(...counts), String(threads))
      : this.#slider('threads', 1, most, Number(this.given.threads ?? threads), '', count => this.set('threads', count, String(count)));
    fill(element('switches'), {}, [
      row('Instructions', '--isa', this.#choices('isa', words(...isas), isas.at(-1))),
      row('Threads', '--threads', threadControl),
      row('Hierarchical z', '--no-hiz', this.#choices('no-hiz', [[false, 'on'], [true, 'off']], false)),
      row('Front end', '--path: walk clusters, or transform every triangle',
          this.#choices('path', words('prepared', 'stream'), 'prepared', value => prepared || value === 'stream')),
      row('Method', '--method',
          this.#choices('method', words('zbuffer', 'backface', 'painter', 'raycast', 'priority'), 'zbuffer')),
      row('Culling', '--cull', this.#choices('cull', words('material', 'none', 'back', 'front'), 'material'))]);
    fill(element('overlay-control'), {}, [row('Overlay', 'Is laid over the picture, and is not saved', this.#choices(
      'overlay', [['none', 'none'], ['tiles', 'time per tile'], ...words('overdraw', 'clusters')], undefined,
      value => prepared || value !== 'clusters'))]);
  }
}
