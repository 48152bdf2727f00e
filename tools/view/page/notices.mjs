// What the page says in words: notices, and the curtain for loading and for a lost connection.
import {ask, Refusal} from './server.mjs';

const NOTICE_MS = 4000, LOADING_POLL_MS = 100, RECONNECT_MS = 2000;

let noticeTimer = 0;

/**
 * An error stays until it is cleared, and anything else goes by itself.
 * @param {string} text
 * @param {boolean} [isError]
 */
export function tell(text, isError = false) {
  const notice = element('notice');
  notice.textContent = text;
  notice.hidden = false;
  notice.classList.toggle('error', isError);
  clearTimeout(noticeTimer);
  if (!isError) noticeTimer = setTimeout(() => { notice.hidden = true; }, NOTICE_MS);
}

export function clearError() {
  const notice = element('notice');
  if (notice.classList.contains('error')) notice.hidden = true;
}

/** @type {(error: unknown) => void} */
export const complain = error =>
  tell(error instanceof Refusal ? `ztile: ${error.message}` : 'ztile did not answer.', true);

/**
 * @param {string} title
 * @param {string} text
 * @param {number} [fraction] of the work that is done; absent for an error
 */
function drawCurtain(title, text, fraction) {
  element('curtain').hidden = false;
  element('curtain').classList.toggle('error', fraction === undefined);
  element('curtain-title').textContent = title;
  element('curtain-text').textContent = text;
  const progress = element('progress');
  progress.hidden = fraction === undefined;
  // A step that has not begun to count, or has finished and is followed by more, shows as busy.
  if (fraction && fraction < 1) progress.setAttribute('value', String(fraction));
  else progress.removeAttribute('value');
}

/** @param {unknown} error */
function sayLost(error) {
  if (error instanceof Refusal) drawCurtain('This viewer has ended', error.message);
  else drawCurtain('The connection to ztile is lost', 'ztile view has ended, or the forwarded port has ' +
                   'closed. This page carries on if the connection comes back.');
}

/** @type {(ms: number) => Promise<void>} */
const pause = ms => new Promise(resolve => setTimeout(resolve, ms));

async function untilVisible() {
  while (document.hidden)
    await new Promise(resolve => document.addEventListener('visibilitychange', resolve, {once: true}));
}

/** Shows the progress of loading. Gives the last status, which has no scene if loading failed. */
export async function awaitScene() {
  for (;;) {
    const status = await ask('status').catch(sayLost);
    if (status) {
      const name = status.name + (status.models > 1 ? ` and ${status.models - 1} more` : '');
      element('name').textContent = name;
      document.title = `${name}: ztile view`;
      if (status.error) drawCurtain('The model cannot be opened', status.error);
      else if (status.scene) element('curtain').hidden = true;
      else drawCurtain(`Opening ${name}`, `${status.step}…`, status.fraction);
      if (status.error || status.scene) return status;
    }
    await pause(status ? LOADING_POLL_MS : RECONNECT_MS);
  }
}

/**
 * Holds a connection open, which costs nothing and breaks the moment that ztile is gone. A browser
 * has only six for one server, so a hidden tab lets go of its own.
 * @param {() => void} reconnected
 */
export async function watchConnection(reconnected) {
  for (let lost = false; ;) {
    await untilVisible();
    const hiding = new AbortController(), {signal} = hiding;
    document.addEventListener('visibilitychange', () => hiding.abort(), {signal});
    try {
      await ask('status');
      element('curtain').hidden = true;
      if (lost) reconnected();
      lost = false;
      // A proxy may drop a silent connection, so only the status above decides.
      await ask('watch', {}, signal).catch(() => pause(LOADING_POLL_MS));
    } catch (error) {
      lost = true;
      clearError();
      sayLost(error);
      if (error instanceof Refusal) return;
      await pause(RECONNECT_MS);
    } finally {
      hiding.abort();
    }
  }
}
