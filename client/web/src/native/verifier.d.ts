import type { Runtime } from './emscripten.js';

export default function instantiate(): Promise<
  Runtime & { _crumple_verify_file(file: number, onProgress: number, onResult: number): void }
>;
