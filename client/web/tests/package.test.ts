// The npm package, installed into a fresh Vite project.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';

import manifest from '../package.json' with { type: 'json' };
import { launch, newPage, type Owner, root, serve, temporaryFolder, until, untilMoved } from './support.ts';
import type * as probe from './probe.ts';

const browser = await launch();
after(() => browser.close());
const project = temporaryFolder({ after });
const run = (command: string, ...args: string[]) =>
  execFileSync(command, args, { cwd: project, stdio: ['ignore', 2, 2] });
const write = (name: string, text: string) => {
  writeFileSync(join(project, name), text);
};

const packed = readdirSync(join(root, 'build/web')).find((name) => name.endsWith('.tgz'))!;
const tools = (['three', '@types/three', 'typescript', 'vite'] as const).map(
  (name) => `${name}@${manifest.devDependencies[name]}`,
);
write('package.json', '{ "type": "module", "private": true }');
run('npm', 'install', '--silent', '--prefer-offline', '--ignore-scripts', join(root, 'build/web', packed), ...tools);
const vite = (await import(join(project, 'node_modules/vite/dist/node/index.js'))) as typeof import('vite');
const page = (script: string) =>
  `<!doctype html><link rel="icon" href="data:,"><script type="module" src="${script}"></script>`;
write('index.html', page('main.ts'));
write('probe.html', page('probe.ts'));
copyFileSync(join(import.meta.dirname, 'probe.ts'), join(project, 'probe.ts'));
const settings = { root: project, configFile: false, logLevel: 'error' } as const;

async function developmentServer(owner: Owner) {
  const server = await (await vite.createServer({ ...settings, server: { host: '127.0.0.1', port: 0 } })).listen();
  owner.after(() => server.close());
  return server.resolvedUrls!.local[0]!;
}

async function builtSite(owner: Owner) {
  await vite.build(settings);
  const server = await vite.preview({ ...settings, preview: { host: '127.0.0.1', port: 0 } });
  owner.after(() => server.close());
  return server.resolvedUrls!.local[0]!;
}

for (const host of [developmentServer, builtSite]) {
  test(`the manual's example drives, from Vite's ${host.name}`, async (t) => {
    const server = await serve(t, ['derby', '--open']);
    const example = /```ts\n(.*?)```/s.exec(readFileSync(join(root, 'docs/guides/browser.md'), 'utf8'))![1]!;
    write('main.ts', example.replace('http://127.0.0.1:8080', server.url));
    if (host === builtSite)
      run(
        'npx',
        'tsc',
        '--noEmit',
        '--strict',
        '--target',
        'es2023',
        '--module',
        'preserve',
        '--lib',
        'esnext,dom',
        'main.ts',
      );
    const { page, errors } = await newPage(t, browser);
    const hits: string[] = [];
    page.on('console', (message) => hits.push(message.text()));
    await page.goto(await host(t));
    await until('it has joined', async () => errors.length > 0 || (await server.state()).players.length === 1);
    assert.deepEqual(errors, []);
    await page.keyboard.down('KeyW');
    await untilMoved(server, 'car01', 5);
    await until('it heard the wall break', () => hits.some((hit) => hit.startsWith('break')));
    assert.deepEqual(errors, []);
  });
}

test('a group holds just what its view draws, through breaks, dents, seeks and a change of scene', async (t) => {
  const server = await serve(t, ['sandbox', '--open']);
  const { page, errors } = await newPage(t, browser);
  await page.goto(`${await developmentServer(t)}probe.html`);
  const module = await page.evaluateHandle<typeof probe>('import("/probe.ts")');

  const log = readFileSync(join(root, 'tests/determinism/golden/sandbox.crlog')).toString('base64');
  const replayed = await module.evaluate((probe, log) => probe.replay(log), log);
  assert.deepEqual(replayed.faults, []);
  assert.equal(replayed.verdict, 'verified');
  for (const kind of ['break', 'dent']) assert.ok(replayed.hits.includes(kind), kind);
  for (const effect of ['cloth', 'rope', 'shard']) assert.ok(replayed.effects.includes(effect), effect);

  const watching = module.evaluate((probe, url) => probe.watchUntil(url, 'car16'), server.url);
  await until('it has joined', async () => errors.length > 0 || (await page.title()) === 'playing');
  await server.command({ change_scene: { scene: 'derby' } });
  const watched = await watching;
  assert.deepEqual(watched.faults, []);
  assert.deepEqual(watched.queries, {
    ray: 'car16',
    sweep: 'car16',
    overlap: ['car16'],
    ignoring: 'ground',
    raycaster: 'car16',
  });
  assert.deepEqual(watched.closed, { status: 'ended', entities: 0, children: 0 });
  assert.deepEqual(errors, []);
});
