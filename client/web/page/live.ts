// Playing or watching a session.
import { Client, ServerError } from 'crumple-client';

import type { ChaseCamera } from './chase_camera.js';
import { firstLine, make, messageOf, part, sentence, setRows, setText } from './dom.js';
import { sessionLink } from './lobby.js';
import { hideNotice, showBanner, showFailure, showProgress } from './notice.js';
import { aimOf, PlayerInput } from './player_input.js';
import { frameClock, type Screen, showStandings } from './screen.js';

export interface Invitation {
  server: URL;
  session: string;
  watch: boolean;
  /** From a game's backend. Without one it asks for a guest's. */
  token: string | undefined;
}

const retryMs = 3000;
const messageMs = 6000;
const mostMessages = 6;
const panelsEverySeconds = 0.25;

function showMessage(bytes: Uint8Array): void {
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return; // It is for the game's own client.
  }
  const line = make('li', {}, firstLine(text, 120));
  part('messages').append(line);
  if (part('messages').children.length > mostMessages) part('messages').firstChild?.remove();
  setTimeout(() => {
    line.remove();
  }, messageMs);
}

/** A `goal` of "X Y Z", which rules give to bots, as an arrow and a distance. */
function wayTo(goal: string, { focus, yaw }: ChaseCamera): string {
  const [x = NaN, , z = NaN] = goal.split(' ').map(Number);
  if (!Number.isFinite(x + z)) return goal;
  const eighths = Math.round((Math.atan2(x - focus.x, z - focus.z) - yaw) / (Math.PI / 4));
  return `${'↑↖←↙↓↘→↗'.charAt(eighths & 7)} ${Math.hypot(x - focus.x, z - focus.z).toFixed(0)} m`;
}

function showPanels(client: Client, camera: ChaseCamera, speed: number | undefined): void {
  const statistics = client.statistics();
  if (!statistics) return;
  showStandings(
    client.view,
    [...client.ownData()].map(([key, value]) => [key, key === 'goal' ? wayTo(value, camera) : value]),
  );
  setText(part('speed'), speed === undefined ? '' : `${Math.abs(speed * 3.6).toFixed(0)} km/h`);
  setText(part('ping'), `${statistics.roundTripMs.toFixed(0)} ms`);
  setRows(part('statistics'), [
    ['Seat', client.seat === undefined ? 'none' : (client.view.findEntity(client.seat)?.name ?? '')],
    ['Received', `${(statistics.bytesReceived / 1e6).toFixed(1)} MB`],
    ['Loss', `${statistics.lossPercent.toFixed(0)}%`],
    ["Server's tick", `${statistics.serverTickMs.toFixed(1)} ms`],
    ['Resumes', String(statistics.resumes)],
    ['Structure mismatches', String(statistics.structureMismatches)],
  ]);
  const slowness =
    client.serverSpeed < 0.9 ? `The server is running at ${(100 * client.serverSpeed).toFixed(0)}% of its speed` : '';
  showBanner(statistics.resuming ? 'The connection is lost. Trying again…' : slowness);
}

/** Until the client ends. Returns whether that was for a silence that it could not outlast. */
async function run(client: Client, screen: Screen, signal: AbortSignal): Promise<boolean> {
  const { view } = client;
  const camera = screen.open(view);
  const input = new PlayerInput();
  const nextFrame = frameClock();
  let shown: { seat: number | undefined } | undefined;
  let wasSilent = false;
  let unread: Uint8Array[] = [];
  let sincePanels = Infinity;
  part('link').hidden = false;
  for (let seconds = 0; !signal.aborted; seconds = await nextFrame()) {
    const status = client.update();
    document.body.dataset.status = status;
    if (status === 'ended') break;
    wasSilent = client.statistics()?.resuming ?? false;
    // A welcome comes while the world is still on its way.
    unread = [...unread, ...client.messages()].slice(-mostMessages);
    const reading = screen.devices.read(seconds);
    if (status !== 'playing') {
      if (status === 'joining') showProgress('Downloading the world', client.joinProgress);
      else showProgress('Connecting');
      shown = undefined;
      continue;
    }
    const { seat } = client;
    if (!shown || shown.seat !== seat) camera.follow(seat);
    shown = { seat };
    screen.draw(camera, reading, seconds, seat);
    hideNotice();

    const driven = seat === undefined ? undefined : (view.seatingOf(seat)?.vehicle ?? seat);
    const speed = driven === undefined ? undefined : view.vehicles().find(({ entity }) => entity === driven)?.speed;
    const isCharacter = seat !== undefined && view.findEntity(seat)?.kind === 'character';
    const aims = isCharacter && camera.followed === seat;
    if (seat === undefined) {
      client.setViewpoint(camera.focus.toArray());
    } else {
      const controls = input.from(reading, camera.yaw, speed ?? 0, seconds);
      client.setInput(aims ? { ...controls, aim: aimOf(view, seat, screen.stage.camera, camera.focus) } : controls);
    }
    part('crosshair').hidden = !aims;
    part('touch').hidden = !screen.devices.isTouchScreen;
    part('pads').hidden = seat === undefined;
    part('touch').classList.toggle('has-character', isCharacter);
    setText(part('jump'), speed === undefined ? 'Jump' : 'Handbrake');
    unread.splice(0).forEach(showMessage);
    sincePanels += seconds;
    if (sincePanels > panelsEverySeconds) {
      showPanels(client, camera, speed);
      sincePanels = 0;
    }
  }
  return wasSilent;
}

function explain(error: unknown, session: string): string {
  const status = error instanceof ServerError ? error.status : undefined;
  if (status === 401) return 'This server takes no guests. Ask its owner for a link.';
  if (status === 404) return `This server has no session called "${firstLine(session, 64)}".`;
  return sentence(messageOf(error));
}

/** A server that is down or busy may come back, and a proxy answers for it meanwhile. */
function mayPass(error: unknown): boolean {
  return error instanceof ServerError && (error.status === 0 || error.status === 429 || error.status >= 500);
}

function fail(title: string, text: string, { session, watch, token }: Invitation, mayWatch = false): void {
  const again = make('a', { className: 'button first', href: sessionLink(session, watch) }, 'Try again');
  const instead =
    watch || !mayWatch ? [] : [make('a', { className: 'button', href: sessionLink(session, true) }, 'Watch instead')];
  document.body.dataset.status = 'ended';
  showFailure(title, text, token === undefined ? [again, ...instead] : []);
}

/** A client outlasts a short outage by itself. After a longer one, a guest joins anew as soon as the server answers. */
export async function play(invitation: Invitation, screen: Screen, signal: AbortSignal): Promise<void> {
  const { server, session, watch, token } = invitation;
  const isOver = (): boolean => signal.aborted;
  showProgress('Loading the client');
  while (!isOver()) {
    let client: Client;
    try {
      client = await (token === undefined
        ? Client.join(server, { session, spectate: watch })
        : Client.connect(server, token));
    } catch (error) {
      if (isOver()) return;
      if (!mayPass(error)) {
        fail('Could not join', explain(error, session), invitation);
        return;
      }
      showProgress('Waiting for the server', undefined, `${explain(error, session)} Trying again…`);
      await new Promise((resolve) => setTimeout(resolve, retryMs));
      continue;
    }
    const leave = (): void => {
      client.close();
    };
    addEventListener('pagehide', leave);
    try {
      const wasSilent = await run(client, screen, signal);
      if (isOver() || (wasSilent && token === undefined)) continue;
      const hasPlayed = Boolean(client.statistics()?.joinMs);
      fail(hasPlayed ? 'Disconnected' : 'Could not join', sentence(client.endReason), invitation, !hasPlayed);
      return;
    } finally {
      removeEventListener('pagehide', leave);
      screen.close();
      leave();
    }
  }
}
