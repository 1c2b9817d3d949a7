// The page, as a server serves it, in Chromium.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { after, test } from 'node:test';

import type { Page } from 'playwright-core';

import {
  addBots,
  crumple,
  launch,
  newPage,
  type Owner,
  root,
  type Server,
  serve,
  statistic,
  stop,
  temporaryFolder,
  until,
  untilMoved,
} from './support.ts';

const browser = await launch();
after(() => browser.close());
const yard = join(import.meta.dirname, 'yard.toml');

async function untilPlaying(page: Page) {
  await page.locator('body[data-status=playing] #notice').waitFor({ state: 'hidden' });
  await page.locator('#bar').waitFor();
  return statistic(page, 'Seat');
}

async function drop(page: Page, name: string, bytes: Buffer) {
  const dataTransfer = await page.evaluateHandle(
    ([name, base64]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name));
      return transfer;
    },
    [name, bytes.toString('base64')] as const,
  );
  await page.dispatchEvent('body', 'drop', { dataTransfer });
}

async function verdictOn(page: Page, name: string) {
  const line = page.locator('#verdict[data-verdict]', { hasText: name });
  return { verdict: await line.getAttribute('data-verdict'), text: (await line.textContent())! };
}

/** A way to the server that can be cut. */
async function unreliableRoute(owner: Owner, server: Server) {
  const sockets = new Set<Socket>();
  const route = {
    url: '',
    isDown: false,
    cut() {
      route.isDown = true;
      for (const socket of sockets) socket.destroy();
    },
  };
  const listener = createServer((near) => {
    if (route.isDown) return void near.destroy();
    const far = connect(Number(new URL(server.url).port), '127.0.0.1');
    near.pipe(far).pipe(near);
    for (const socket of [near, far]) sockets.add(socket.on('error', () => socket.destroy()));
  }).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  owner.after(() => {
    route.cut();
    listener.close();
  });
  route.url = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  return route;
}

test('a browser drives through a wall in a derby beside UDP bots, and verifies the log', async (t) => {
  const server = await serve(t, ['derby', '--open']);
  const { page, errors } = await newPage(t, browser);
  let downloaded = 0;
  page.on('response', (response) => (downloaded += Number(response.headers()['content-length'] ?? 0)));
  await page.goto(`${server.url}/`);
  await page.getByRole('link', { name: 'Play' }).click();
  const seat = await untilPlaying(page);
  assert.equal(seat, 'car01');
  assert.ok(downloaded > 500_000 && downloaded < 2_500_000, `${downloaded} bytes`);

  const wallBreaks = async () => {
    const log = join(server.data, 'so-far');
    writeFileSync(log, await (await server.request('sessions/default/log')).bytes());
    return execFileSync(crumple, ['replay', 'trace', log, '--entity', 'wall1', '--type', 'break'], {
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
      stdio: 'pipe',
    }).includes('car01');
  };
  assert.equal(await wallBreaks(), false);
  await page.keyboard.down('KeyW');
  addBots(t, server, 4);
  await untilMoved(server, seat, 10);
  await until('the car broke its wall', wallBreaks);
  await until('the bots are in', async () => (await server.state()).players.length === 5);
  assert.equal(await statistic(page, 'Structure mismatches'), '0');

  const log = Buffer.from(await (await server.request('sessions/default/log')).bytes());
  await drop(page, 'derby.crlog', log);
  await until('the browser has left', async () => (await server.state()).players.length === 4);
  await page.locator('#replay').waitFor();
  await page.locator('#timeline').fill('0');
  await page.getByRole('button', { name: 'Later event' }).click();
  await page.locator('#event', { hasText: /\w/ }).waitFor();
  await page.locator('#timeline').fill('100');
  await page.locator('#clock', { hasText: /tick 100$/ }).waitFor();
  await page.keyboard.press('Space');
  await page.locator('#clock', { hasNotText: /tick 100$/ }).waitFor();
  const { verdict, text } = await verdictOn(page, 'derby.crlog');
  assert.equal(verdict, 'verified');
  writeFileSync(join(server.data, 'dropped'), log);
  const native = execFileSync(crumple, ['replay', 'verify', join(server.data, 'dropped')], { encoding: 'utf8' });
  assert.ok(native.includes(/hash (\w{16})/.exec(text)![1]!), native);
  assert.deepEqual(errors, []);
});

test('a log of the release plays, and a damaged one or another file is named', async (t) => {
  const server = await serve(t, [yard]);
  const { page } = await newPage(t, browser);
  await page.goto(`${server.url}/play/`);
  await page.getByText('This server takes no guests').waitFor();

  await page.locator('#file').setInputFiles(join(root, 'tests/data/released/7677651/yard.crlog'));
  assert.equal((await verdictOn(page, '.crlog')).verdict, 'other_revision');
  await page.locator('body[data-status=replaying] #replay').waitFor();

  const damaged = readFileSync(join(root, 'tests/determinism/golden/sandbox.crlog'));
  damaged[damaged.length - 2000]! ^= 1;
  await drop(page, 'damaged.crlog', damaged);
  assert.equal((await verdictOn(page, 'damaged.crlog')).verdict, 'damaged');

  await drop(page, '<b>notes</b> $&.txt', Buffer.from('These are no log, though they are long enough to be one.'));
  await page.getByText('Could not open the log').waitFor();
  assert.match((await page.locator('#notice-text').textContent())!, /^<b>notes<\/b> \$&\.txt: .*not a/);
});

test("it says why it cannot join, and a game's text stays text", async (t) => {
  const server = await serve(t, [yard, '--open']);
  const markup = '<img src=x onerror=alert(1)>';
  const { page } = await newPage(t, browser);
  await page.goto(`${server.url}/play/?session=nowhere`);
  await page.getByText('no session called "nowhere"').waitFor();
  await page.goto(`${server.url}/play/?session=${encodeURIComponent(markup)}`);
  await page.getByText('Could not join').waitFor();
  await page.goto(`${server.url}/play/#token=AAAA`);
  await page.getByText('The token is not Base64').waitFor();

  const { token } = await server.call<{ token: string }>('sessions/default/tokens', { player: 'ann' });
  await page.goto(`${server.url}/play/#token=${token}`);
  await page.getByText('Welcome to the yard').waitFor();
  assert.equal(new URL(page.url()).hash, '');
  await server.command([{ set_data: { key: `score/${markup}`, value: markup } }, { send: { text: markup } }]);
  await page.locator('#messages li', { hasText: markup }).waitFor();
  await page.locator('#standings dt', { hasText: markup }).waitFor();

  const ann = (await server.state()).players[0]!.player;
  addBots(t, server, 1);
  await until('the seats are taken', async () => (await server.state()).players.length === 2);
  const late = (await newPage(t, browser)).page;
  await late.goto(`${server.url}/play/?session=default`);
  await late.getByText('no free seat').waitFor();
  await late.getByRole('link', { name: 'Watch instead' }).click();
  assert.equal(await untilPlaying(late), 'none');

  await server.command({ kick: { player: ann, reason: markup } });
  await page.locator('#notice-text', { hasText: markup }).waitFor();
  assert.equal(await page.locator('img').count(), 0);
});

test('it keeps its seat through a lost connection and a restart, and follows a change of scene', async (t) => {
  const data = temporaryFolder(t);
  let server = await serve(t, [yard, '--open'], data);
  const route = await unreliableRoute(t, server);
  const { page, errors } = await newPage(t, browser);
  await page.goto(`${route.url}/play/?session=default`);
  const seat = await untilPlaying(page);
  const { players } = await server.state();
  const lost = page.getByText('The connection is lost');

  route.cut();
  await lost.waitFor();
  route.isDown = false;
  await lost.waitFor({ state: 'hidden' });
  await stop(server.process);
  await lost.waitFor();
  server = await serve(t, [yard, '--open'], data, new URL(server.url).host);
  await lost.waitFor({ state: 'hidden' });
  await page.keyboard.down('ArrowDown');
  await until('it has reversed', async () => (await server.positionOf(seat))[2] < -2);
  assert.deepEqual(
    (await server.state()).players.map(({ player }) => player),
    players.map(({ player }) => player),
  );

  await server.command({ change_scene: { scene: 'derby' } });
  await until('it has a seat in the derby', async () => (await statistic(page, 'Seat')) === 'car01');
  await untilMoved(server, 'car01', 2);
  assert.equal(await statistic(page, 'Structure mismatches'), '0');
  assert.deepEqual(
    errors.filter((error) => !error.startsWith('WebSocket connection')),
    [],
  );
});

test('it shows its progress, and joins anew when a server that does not know it takes the place of its own', async (t) => {
  const first = await serve(t, [yard, '--open', '--seat-hold', '1']);
  const { page } = await newPage(t, browser);
  await page.goto(`${first.url}/play/?session=default`);
  await untilPlaying(page);
  await page.evaluate(() => {
    new MutationObserver(() => {
      if (document.querySelector('progress[value]')?.checkVisibility()) document.body.dataset.sawProgress = '';
    }).observe(document.querySelector('#notice')!, { subtree: true, attributes: true });
  });

  await stop(first.process, 'SIGKILL');
  const second = await serve(t, ['derby', '--open'], temporaryFolder(t), new URL(first.url).host);
  await until('it has a seat in the derby', async () => (await statistic(page, 'Seat')) === 'car01');
  assert.equal((await second.state()).players.length, 1);
  assert.equal(await page.locator('body[data-saw-progress]').count(), 1);
});

test('a finger and a gamepad each drive and walk', async (t) => {
  const server = await serve(t, [yard, '--open']);
  const { page, errors } = await newPage(t, browser, {
    viewport: { width: 320, height: 480 },
    hasTouch: true,
    isMobile: true,
  });
  await page.goto(`${server.url}/play/?session=default`);
  await untilPlaying(page);
  const { player } = (await server.state()).players[0]!;
  const touch = await page.context().newCDPSession(page);
  const stick = (await page.locator('#stick').boundingBox())!;
  // Chromium can emulate a finger, but no gamepad.
  const setGamepad = (ahead: number) =>
    page.evaluate((value) => {
      const buttons = Array.from({ length: 16 }, (_, i) => ({ pressed: false, value: i === 7 ? value : 0 }));
      navigator.getGamepads = () => [{ mapping: 'standard', axes: [0, -value, 0, 0], buttons } as unknown as Gamepad];
    }, ahead);

  for (const seat of ['car', 'walker']) {
    await server.command({ assign_seat: { player, seat } });
    await until(`it has ${seat}`, async () => (await statistic(page, 'Seat')) === seat);
    for (const device of ['finger', 'gamepad']) {
      await server.command({ reset: { target: seat } });
      await until(`${seat} is back`, async () => Math.abs((await server.positionOf(seat))[2]) < 1);
      if (device === 'gamepad') await setGamepad(1);
      else
        await touch.send('Input.dispatchTouchEvent', {
          type: 'touchStart',
          touchPoints: [{ x: stick.x + stick.width / 2, y: stick.y + 10 }],
        });
      await until(`the ${device} moved ${seat} ahead`, async () => (await server.positionOf(seat))[2] > 3);
      if (device === 'gamepad') await setGamepad(0);
      else await touch.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    }
  }
  assert.deepEqual(errors, []);
});
