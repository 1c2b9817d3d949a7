// Times the client's update and the three.js adapter's in Chromium, in a derby beside 15 UDP bots.
import { createServer } from 'vite';

import type * as frames from './frames.ts';
import { addBots, launch, newPage, serve, until } from './support.ts';

const seconds = 30;
const cleanups: (() => unknown)[] = [];
const owner = { after: (cleanup: () => unknown) => cleanups.unshift(cleanup) };

function summary(times: number[]) {
  const sorted = times.toSorted((a, b) => a - b);
  const mean = times.reduce((sum, time) => sum + time, 0) / times.length;
  return `mean ${mean.toFixed(2)} ms, 99th percentile ${sorted[Math.floor(0.99 * sorted.length)]!.toFixed(1)} ms`;
}

try {
  const server = await serve(owner, ['derby', '--open']);
  const site = await createServer({
    root: import.meta.dirname,
    configFile: false,
    logLevel: 'error',
    server: { host: '127.0.0.1', port: 0 },
    optimizeDeps: { include: ['three'] },
  });
  owner.after(() => site.close());
  const browser = await launch();
  owner.after(() => browser.close());
  const { page } = await newPage(owner, browser);
  await page.goto(`${(await site.listen()).resolvedUrls!.local[0]!}benchmark.html`);
  const module = await page.evaluateHandle<typeof frames>('import("/frames.ts")');
  const timing = module.evaluate((frames, [url, seconds]) => frames.timeFrames(url, seconds), [
    server.url,
    seconds,
  ] as const);
  await until('it has joined', async () => (await page.title()) === 'playing');
  addBots(owner, server, 15);
  const { client, adapter, statistics } = await timing;
  const { breaks } = await server.call<{ breaks: number }>('sessions/default');
  console.log(
    `${client.length} frames in ${seconds} s, with ${breaks} breaks and ${statistics.structureMismatches} mismatches`,
  );
  console.log(`client.update: ${summary(client)}`);
  console.log(`CrumpleGroup.update: ${summary(adapter)}`);
} finally {
  for (const cleanup of cleanups) await cleanup();
}
