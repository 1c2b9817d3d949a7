import assert from 'node:assert/strict';
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';

export const root = join(import.meta.dirname, '../../..');
export const crumple = join(root, 'build/release/bin/crumple');
/** Drawing in software on a busy machine is slow, and no test is about time. */
const patienceMs = Number(process.env.PATIENCE_MS ?? 120_000);

export interface Owner {
  after(cleanup: () => unknown): void;
}

export function temporaryFolder(owner: Owner) {
  const folder = mkdtempSync(join(tmpdir(), 'crumple-web-'));
  // Last of all, once whatever writes there has stopped.
  owner.after(() =>
    process.once('exit', () => {
      rmSync(folder, { recursive: true, force: true });
    }),
  );
  return folder;
}

export async function stop(child: ChildProcess, signal: NodeJS.Signals = 'SIGTERM') {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill(signal);
  await once(child, 'exit');
}

export async function until<T>(what: string, check: () => T | Promise<T>) {
  for (const deadline = Date.now() + patienceMs; Date.now() < deadline;) {
    const result = await check();
    if (result) return result;
    await sleep(100);
  }
  throw new Error(`it never came about that ${what}`);
}

interface State {
  players: { player: string; seat: string | null }[];
  entities: { name: string; position: [number, number, number] }[];
}

export async function serve(owner: Owner, args: string[], data = temporaryFolder(owner), http = '127.0.0.1:0') {
  const process = spawn(crumple, ['serve', ...args, '--data', data, '--listen', '127.0.0.1:0', '--http', http], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  owner.after(() => stop(process));
  const [line] = (await Promise.race([once(createInterface(process.stdout), 'line'), once(process, 'exit')])) as [
    unknown,
  ];
  assert.ok(typeof line === 'string', `crumple serve ${args.join(' ')} did not start`);
  const url = /http:\/\/[\d.:]+/.exec(line)![0];
  const headers = { Authorization: `Bearer ${readFileSync(join(data, 'admin-token'), 'utf8').trim()}` };
  const request = async (path: string, body?: object) => {
    const response = await fetch(`${url}/v1/${path}`, {
      headers,
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    if (!response.ok) assert.fail(await response.text());
    return response;
  };
  const call = async <T>(path: string, body?: object) => (await (await request(path, body)).json()) as T;
  const state = () => call<State>('sessions/default/state');
  return {
    process,
    url,
    data,
    request,
    call,
    state,
    command: (command: object) => call('sessions/default/commands', command),
    positionOf: async (name: string) =>
      (await call<State>(`sessions/default/state?entity=${name}`)).entities[0]!.position,
  };
}
export type Server = Awaited<ReturnType<typeof serve>>;

export function addBots(owner: Owner, server: Server, count: number) {
  const bots = spawn(crumple, ['bots', server.url, '--count', String(count), '--seconds', '600'], { stdio: 'ignore' });
  owner.after(() => stop(bots, 'SIGINT'));
}

export function launch() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: [
      '--enable-unsafe-swiftshader',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-quic',
    ],
  });
}

/** With every error that its console shows. */
export async function newPage(owner: Owner, browser: Browser, options: BrowserContextOptions = {}) {
  const context = await browser.newContext({ viewport: { width: 480, height: 320 }, ...options });
  owner.after(() => context.close());
  context.setDefaultTimeout(patienceMs);
  const page = await context.newPage();
  const errors: string[] = [];
  page.on('console', (message) => {
    // three.js reports a deprecated call as a warning.
    if (message.type() === 'error' || message.text().startsWith('THREE.')) errors.push(message.text());
  });
  page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
  return { page, errors };
}

/** A row of the page's panel on its connection. */
export async function statistic(page: Page, name: string) {
  return (await page.locator(`#statistics dt:text-is("${name}") + dd`).textContent())!;
}

export async function untilMoved(server: Server, seat: string, metres: number) {
  const [x, , z] = await server.positionOf(seat);
  await until(`${seat} moved`, async () => {
    const now = await server.positionOf(seat);
    return Math.hypot(now[0] - x, now[2] - z) > metres;
  });
}
