import { readLog } from './log_bytes.js';
import instantiate from './native/verifier.js';
import type { Verification, VerifierReport } from './verify.js';

const path = '/log.crlog';
const reportEveryMs = 100;

function report(message: VerifierReport): void {
  postMessage(message);
}

async function verify(log: Blob): Promise<void> {
  const verifier = await instantiate();
  verifier.FS.writeFile(path, await readLog(log), { canOwn: true });
  let lastReport = 0;
  const onProgress = (bytes: number): void => {
    if (performance.now() - lastReport < reportEveryMs) return;
    lastReport = performance.now();
    report({ progress: bytes / log.size });
  };
  const onResult = (json: number): void => {
    report({ result: JSON.parse(verifier.UTF8ToString(json)) as Verification });
  };
  const file = verifier.stringToNewUTF8(path);
  verifier._crumple_verify_file(file, verifier.addFunction(onProgress, 'vd'), verifier.addFunction(onResult, 'vi'));
}

onmessage = ({ data }: MessageEvent<Blob>) => {
  verify(data).catch((error: unknown) => {
    report({ error: error instanceof Error ? error.message : String(error) });
  });
};
