import type { Functions } from './bindings.js';
import type { Runtime } from './emscripten.js';

export default function instantiate(): Promise<Runtime & Functions>;
