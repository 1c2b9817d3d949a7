// Watching a log, while a worker verifies it.
import { Playback, type TimelineEvent, type Verification, verifyLog } from 'crumple-client';

import { clockText, element, firstLine, messageOf, part, setText } from './dom.js';
import { hideNotice, showFailure, showProgress } from './notice.js';
import { frameClock, type Screen, showStandings } from './screen.js';

const markColours = new Map([
  ['break', '#ff8a4c'],
  ['dent', '#ffd84c'],
  ['join', '#8be39b'],
  ['leave', '#8be39b'],
]);

function describe({ verdict, problem, firstTick, lastTick, hash, cutOff }: Verification, name: string): string {
  if (verdict !== 'verified') return `${name}: ${problem}`;
  return `${name}: verified. ${String(lastTick - firstTick)} ticks give the same bits here, up to hash ${hash}.${cutOff ? ' It is cut off there.' : ''}`;
}

async function showVerification(log: File, signal: AbortSignal): Promise<void> {
  const line = part('verdict');
  const name = firstLine(log.name, 80);
  const onProgress = (share: number): void => {
    setText(line, `Verifying ${name}: ${(100 * share).toFixed(0)}%`);
  };
  delete line.dataset.verdict;
  onProgress(0);
  try {
    const result = await verifyLog(log, { onProgress, signal });
    line.dataset.verdict = result.verdict;
    setText(line, describe(result, name));
  } catch (error) {
    if (!signal.aborted) setText(line, `${name} could not be verified: ${messageOf(error)}`);
  }
}

function drawMarks(playback: Playback, events: TimelineEvent[]): void {
  const canvas = element('marks', HTMLCanvasElement);
  const context = canvas.getContext('2d');
  if (!context) return;
  const [first, length] = [playback.firstTick, Math.max(playback.lastTick - playback.firstTick, 1)];
  context.clearRect(0, 0, canvas.width, canvas.height);
  for (const { tick, type } of events) {
    const colour = markColours.get(type);
    context.fillStyle = colour ?? '#9db4d0';
    context.fillRect(
      Math.round(((tick - first) / length) * (canvas.width - 2)),
      colour ? 0 : canvas.height / 2,
      2,
      canvas.height,
    );
  }
}

function togglePause(playback: Playback): void {
  const isAtEnd = playback.view.tick >= playback.lastTick;
  if (isAtEnd) playback.seek(playback.firstTick);
  playback.paused = !isAtEnd && !playback.paused;
}

async function run(playback: Playback, screen: Screen, signal: AbortSignal): Promise<void> {
  const { view, firstTick, lastTick } = playback;
  const camera = screen.open(view);
  const events = playback.events();
  const timeline = Object.assign(element('timeline', HTMLInputElement), {
    min: String(firstTick),
    max: String(lastTick),
  });
  const rate = Object.assign(element('rate', HTMLSelectElement), { value: '1' });
  const goTo = (event: TimelineEvent | undefined): void => {
    if (!event) return;
    playback.seek(event.tick);
    playback.paused = true;
    setText(
      part('event'),
      firstLine([event.type, event.entityName, event.by && `by ${event.by}`].filter(Boolean).join(' '), 120),
    );
    if (['vehicle', 'character'].includes(view.findEntity(event.entity)?.kind ?? '')) camera.follow(event.entity);
  };
  drawMarks(playback, events);
  setText(part('event'), playback.warning);
  setText(part('speed'), '');
  timeline.oninput = () => {
    playback.seek(timeline.valueAsNumber);
  };
  rate.onchange = () => (playback.speed = Number(rate.value));
  part('pause').onclick = () => {
    togglePause(playback);
  };
  part('earlier').onclick = () => {
    goTo(events.findLast(({ tick }) => tick < view.tick));
  };
  part('later').onclick = () => {
    goTo(events.find(({ tick }) => tick > view.tick));
  };
  part('link').hidden = true;
  part('replay').hidden = false;
  document.body.dataset.status = 'replaying';

  const nextFrame = frameClock();
  for (let seconds = 0; !signal.aborted; seconds = await nextFrame()) {
    const reading = screen.devices.read(seconds);
    if (reading.pressed.has('jump')) togglePause(playback);
    if (!document.hidden) playback.update(seconds);
    screen.draw(camera, reading, seconds);
    hideNotice();
    timeline.valueAsNumber = view.tick;
    const time = (tick: number): string => clockText((tick - firstTick) / view.tickRate);
    setText(part('clock'), `${time(view.tick)} / ${time(lastTick)}, tick ${String(Math.floor(view.tick))}`);
    setText(part('pause'), playback.paused || view.tick >= lastTick ? 'Play' : 'Pause');
    const followed = playback.players().filter(({ hasSeat, seat }) => hasSeat && seat === camera.followed);
    showStandings(
      view,
      followed.map(({ name }) => ['player', name || 'a guest']),
    );
  }
}

export async function replay(log: File, screen: Screen, signal: AbortSignal): Promise<void> {
  showProgress('Reading the log', undefined, firstLine(log.name, 80));
  let playback: Playback;
  try {
    playback = await Playback.open(log);
  } catch (error) {
    document.body.dataset.status = 'ended';
    showFailure('Could not open the log', messageOf(error));
    return;
  }
  try {
    void showVerification(log, signal);
    await run(playback, screen, signal);
  } finally {
    screen.close();
    playback.close();
  }
}
