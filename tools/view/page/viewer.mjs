// Starts the page, and joins its parts.
import {Camera, numbers, written} from './camera.mjs';
import {copyCommand, Recorder, savePicture} from './keeping.mjs';
import {compact, Laboratory, TILE_FRAMES} from './laboratory.mjs';
import {isOurs, Navigation} from './navigation.mjs';
import {awaitScene, clearError, complain, tell, watchConnection} from './notices.mjs';
import {Screen} from './screen.mjs';
import {ask, channels} from './server.mjs';
import {button, Settings} from './settings.mjs';

/** @typedef {import('./server.mjs').Options} Options */
/** @typedef {import('./camera.mjs').Spot} Spot */

const NAMED_VIEWS = ['Front', 'Back', 'Left', 'Right', 'Top', 'Bottom', 'Iso'];
const MOST_SIDE = 16384;

const canvas = /** @type {HTMLCanvasElement} */ (element('picture'));

/** @param {string} text */
function showSpeed(text) {
  element('speed').hidden = !text;
  element('speed').textContent = text;
}

class Viewer {
  /** The panel that is open, if any. */
  panel = '';
  /** @type {?number[]} The point that was clicked. */
  picked = null;
  probes = 0;
  /** @type {?Options} What the camera was fitted with. Until it is moved, it follows the window. */
  framing = null;
  /** @type {number[]} When the drafts of the last second were shown. */
  draftsMs = [];
  /** @type {Map<string, () => void>} */
  shortcuts = new Map([['KeyL', () => this.togglePanel('laboratory')], ['Escape', () => this.showPick(null)]]);

  /** @param {import('./server.mjs').Scene} scene */
  constructor(scene) {
    const {view, eye, target, up, fov, ortho, pose, ...others} = scene.options;
    this.firstCamera = {view, eye, target, up, fov, ortho, pose};
    this.scene = scene;
    this.camera = new Camera(up ? numbers(up) : scene.up, scene.min, scene.max);
    this.recorder = new Recorder(this.camera);
    this.laboratory = new Laboratory(scene.triangles);
    this.settings = new Settings(scene, others, what => {
      this.laboratory.noteSwitch(what);
      this.screen.restart(this.settings.own.overlay === 'tiles' ? TILE_FRAMES : 1);
    });
    this.screen = new Screen(canvas, {
      describe: draft => this.describe(draft), shown: (frame, draft) => this.shown(frame, draft),
      delayed: () => showSpeed('drawing…'),
      failed: error => {
        showSpeed('');
        complain(error);
      }});
  }

  async start() {
    await this.fit(this.firstCamera);
    const navigation = new Navigation(canvas, this.camera, {
      moved: () => this.moved(), probe: spot => this.probe(spot).catch(() => null),
      clicked: spot => this.probe(spot).then(hit => hit === undefined || this.showPick(hit), complain),
      doubleClicked: spot => this.setPivot(spot).catch(complain)});
    this.addViewButtons(navigation);
    this.addHeaderButtons();
    addEventListener('keydown', event => isOurs(event) && !event.repeat && this.shortcuts.get(event.code)?.());
    new ResizeObserver(() => (this.framing ? this.fit(this.framing) : this.moved())).observe(canvas);
    watchConnection(() => this.screen.restart());
  }

  /**
   * A draft has the page's pixels, and the full picture has the display's, as far as ztile allows.
   * @param {boolean} draft
   */
  size(draft) {
    const density = draft ? Math.min(devicePixelRatio, 1) : devicePixelRatio, box = canvas.getBoundingClientRect();
    const width = box.width * density, height = box.height * density;
    const shrink = Math.min(Math.sqrt(0.99 * this.scene.most_pixels / (width * height)),
                            MOST_SIDE / Math.max(width, height), 1);
    return [width, height].map(side => Math.max(Math.round(side * shrink), 1));
  }

  /** The options of the full picture, which is also what is saved and copied. */
  get picture() {
    return {size: this.size(false).join('x'), ...this.camera.options(), ...this.settings.options};
  }

  /** @param {boolean} draft */
  describe(draft) {
    const measure = this.panel === 'laboratory', overlay = measure && this.settings.own.overlay;
    if (!draft) return {...this.picture, overlay};
    this.recorder.note();
    return {...this.picture, ...this.settings.draftOptions, size: this.size(true).join('x'), measure, overlay};
  }

  /**
   * @param {import('./server.mjs').Frame} frame
   * @param {boolean} draft
   */
  shown(frame, draft) {
    clearError();
    if (frame.empty) tell(`Nothing is in view, probably because ${frame.empty}. F fits the model.`, true);
    const now = performance.now(), {width, height} = canvas;
    if (!draft) this.laboratory.writeFigures();
    else if (this.panel === 'laboratory') this.laboratory.add(frame, width, height);
    const times = this.draftsMs = draft ? [...this.draftsMs.filter(ms => ms > now - 1000), now] : [];
    showSpeed(times.length > 1
      ? `${whole(1000 * (times.length - 1) / (now - times[0]))} frames a second`
      : `${width}×${height} in ${brief(frame.draw_ms + frame.effects_ms)} ms`);
    // A draft of a transparent picture lies over white, so the full picture does too.
    canvas.style.background = this.settings.given.background ? '#fff' : '';
    this.mark('pivot', draft ? this.camera.pivot : null);
    this.mark('picked', this.picked);
  }

  /**
   * @param {string} id
   * @param {?number[]} point
   */
  mark(id, point) {
    const spot = point && this.camera.spotOf(point), marker = element(id);
    marker.hidden = !spot;
    if (!spot) return;
    const {clientWidth: width, clientHeight: height} = canvas;
    marker.style.left = `${width / 2 + spot.x * height}px`;
    marker.style.top = `${height / 2 - spot.y * height}px`;
  }

  moved() {
    this.framing = null;
    this.screen.redraw();
  }

  /** @param {Options} framing */
  fit(framing) {
    const asked = this.framing = {...framing, size: this.size(false).join('x')};
    return this.screen.redrawAfter(ask('fit', asked).then(fit => {
      if (!fit || asked !== this.framing) return;
      this.camera.place(fit);
      if (framing.target) this.camera.pivot = numbers(framing.target);
    }));
  }

  /** @param {string} [view] */
  showWhole(view) {
    const {orthographic, fovDegrees} = this.camera;
    this.fit({view, up: this.firstCamera.up, ...orthographic ? {ortho: 'fit'} : {fov: fovDegrees}});
  }

  /**
   * Gives null where nothing is seen, and undefined if a later probe has taken its place.
   * @param {Spot} spot
   */
  async probe({x, y}) {
    const [width, height] = this.size(false);
    const pixel = [width / 2 + x * height, height / 2 - y * height];
    const answer = await ask('pick', {...this.picture, pixel: written(pixel, 2), channel: channels.pointer,
                                      serial: ++this.probes});
    return answer?.hit;
  }

  /** @param {?import('./server.mjs').Hit} hit */
  showPick(hit) {
    this.picked = hit?.position ?? null;
    this.mark('picked', this.picked);
    element('pick').hidden = !hit;
    if (!hit) return;
    /** @param {number} value */
    const short = value => Number(value.toPrecision(7));
    const facts = {Instance: hit.instance, Triangle: hit.triangle, Depth: short(hit.depth),
                   Position: hit.position.map(short).join(', ')};
    element('pick').replaceChildren(html('dl', {}, Object.entries(facts).flatMap(
      ([name, value]) => [html('dt', {}, name), html('dd', {}, String(value))])));
  }

  /** @param {Spot} spot */
  async setPivot(spot) {
    const hit = await this.probe(spot);
    if (hit === undefined) return;
    this.showPick(hit);
    if (!hit) return tell('Double-click on the model to set the pivot.');
    this.framing = null;
    this.camera.pivot = hit.position;
    this.mark('pivot', hit.position);
    tell('The camera now orbits this point.');
  }

  /** @param {string} name */
  togglePanel(name) {
    this.panel = this.panel === name ? '' : name;
    element('panel').hidden = !this.panel;
    element('panel').scrollTop = 0;
    element('overlay').hidden = true;
    for (const tab of element('tabs').children) {
      const own = tab.getAttribute('data-panel') ?? '';
      tab.ariaPressed = String(own === this.panel);
      element(own).hidden = own !== this.panel;
    }
    this.screen.redraw();
  }

  /** @param {Navigation} navigation */
  addViewButtons(navigation) {
    /** @type {(text: string, code: string, help: string, action: () => void) => Element} */
    const tool = (text, code, help, action) => {
      this.shortcuts.set(code, action);
      return button(text, action, {name: text, title: `${help} (${code.at(-1)})`});
    };
    const ortho = tool('Ortho', 'KeyO', 'Orthographic or perspective', () => {
      this.camera.project(!this.camera.orthographic);
      ortho.ariaPressed = String(this.camera.orthographic);
      if (this.framing?.view) this.showWhole(String(this.framing.view));
      else this.moved();
    });
    const spin = tool('Spin', 'KeyT', 'Turn, as on a turntable', () => {
      navigation.spinning = !navigation.spinning;
      spin.ariaPressed = String(navigation.spinning);
    });
    ortho.ariaPressed = String(this.camera.orthographic);
    spin.ariaPressed = 'false';
    fill(element('views'), {}, [
      tool('Fit', 'KeyF', 'Show the whole model', () => this.showWhole()), ortho, spin, html('hr', {}),
      NAMED_VIEWS.map((name, i) =>
        tool(name, `Digit${i + 1}`, `--view ${name.toLowerCase()}`, () => this.showWhole(name.toLowerCase())))
    ]).hidden = false;
  }

  addHeaderButtons() {
    element('save').onclick = () => savePicture(this.picture).catch(complain);
    element('copy').onclick = () => copyCommand(this.picture).then(
      copied => copied || this.panel === 'look' || this.togglePanel('look'), complain);
    element('record').onclick = () => this.recorder.toggle(this.size(false));
    for (const tab of element('tabs').children)
      tab.addEventListener('click', () => this.togglePanel(tab.getAttribute('data-panel') ?? ''));
    element('actions').inert = element('tabs').inert = false;
  }
}

const {scene, warnings} = await awaitScene();
if (scene) {
  element('summary').textContent = `${compact(scene.triangles)} triangles` +
    (scene.instances > 1 ? ` in ${whole(scene.instances)} instances` : '');
  fill(element('warnings'), {}, warnings.map(note)).hidden = !warnings.length;
  tell(warnings.length ? `Warning: ${warnings[0]}${warnings.length > 1 ? ' (and more, under Look)' : ''}`
                       : matchMedia('(pointer: coarse)').matches ? 'Drag to orbit, and pinch to zoom.'
                       : 'Drag to orbit, scroll to zoom, and fly with W, A, S and D.');
  await new Viewer(scene).start().catch(complain);
}
