import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, constants, gzipSync } from 'node:zlib';

import { defineConfig, type Plugin } from 'vite';

const outDir = join(import.meta.dirname, '../../build/web/play');

/** The server compresses nothing itself. Brotli's best level would add a minute to the build. */
const precompress: Plugin = {
  name: 'precompress',
  closeBundle() {
    for (const name of readdirSync(join(outDir, 'assets'))) {
      const file = join(outDir, 'assets', name);
      writeFileSync(`${file}.gz`, gzipSync(readFileSync(file), { level: 9 }));
      writeFileSync(
        `${file}.br`,
        brotliCompressSync(readFileSync(file), { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }),
      );
    }
  },
};

export default defineConfig({
  root: join(import.meta.dirname, 'page'),
  base: './',
  plugins: [precompress],
  worker: { format: 'es' },
  build: { outDir, emptyOutDir: true, assetsInlineLimit: 0, chunkSizeWarningLimit: 1000, reportCompressedSize: false },
});
