// Keeping what is seen: the picture, the command that draws it, and a path of cameras.
import {tell} from './notices.mjs';
import {ask, channels} from './server.mjs';

/** @typedef {import('./server.mjs').Options} Options */

// An hour at 60 frames a second, which --cameras still reads.
const MOST_VIEWS = 216000;

/**
 * @param {Blob} content
 * @param {string} name
 */
function download(content, name) {
  const link = Object.assign(document.createElement('a'), {href: URL.createObjectURL(content), download: name});
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

/** @param {Options} options */
export async function savePicture(options) {
  const [named, frame] = await Promise.all([ask('command'), ask('frame', {...options, channel: channels.file})]);
  if (!named || !frame) return;
  download(new Blob([frame.image], {type: 'image/png'}), named.picture);
  tell(`Saved ${named.picture}, at ${options.size}.`);
}

/**
 * Gives whether the browser allowed it. The command is shown in the panel either way.
 * @param {Options} options
 */
export async function copyCommand(options) {
  const {command = ''} = await ask('command', options) ?? {};
  // A line breaks only between words, and not after an option's dashes.
  element('command').replaceChildren(...command.split(' ').flatMap(word => [html('span', {}, word), ' ']));
  element('command-section').hidden = false;
  const copied = await navigator.clipboard.writeText(command).then(() => true, () => false);
  tell(copied ? 'Copied the command.' : 'The browser kept the clipboard shut, so copy the command from the panel.');
  return copied;
}

/** Notes the camera of each draft, and saves them as a transforms.json. */
export class Recorder {
  /** @type {?{w: number, h: number, fl_x: number, fl_y: number, frames: {transform_matrix: number[][]}[]}} */
  #path = null;

  /** @param {import('./camera.mjs').Camera} camera */
  constructor(camera) { this.camera = camera; }

  /** @param {number[]} size of every view in the path */
  toggle([w, h]) {
    if (this.#path) return this.#finish();
    if (this.camera.orthographic) return tell('A camera path holds only perspective views, so switch Ortho off.');
    const focal = h / this.camera.slope;
    this.#path = {w, h, fl_x: focal, fl_y: focal, frames: []};
    this.note();
    tell('Recording. Move about, and press the button again to save the path.');
  }

  note() {
    if (!this.#path) return;
    const {frames} = this.#path, matrix = this.camera.matrix();
    if (this.camera.orthographic || frames.length === MOST_VIEWS) return this.#finish();
    if (String(matrix) !== String(frames.at(-1)?.transform_matrix)) frames.push({transform_matrix: matrix});
    fill(element('record'), {'aria-pressed': 'true'}, []).textContent = `Stop · ${whole(frames.length)}`;
  }

  #finish() {
    download(new Blob([JSON.stringify(this.#path)], {type: 'application/json'}), 'transforms.json');
    tell(`Saved ${whole(this.#path?.frames.length ?? 0)} views. Draw them with ztile render MODEL --cameras transforms.json.`);
    this.#path = null;
    fill(element('record'), {'aria-pressed': 'false'}, []).textContent = 'Record';
  }
}
