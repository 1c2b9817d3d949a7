export interface Verification {
  /** `other_revision` is an intact log that another revision of the simulation recorded. */
  verdict: 'verified' | 'other_revision' | 'diverged' | 'damaged' | 'unreadable';
  /** Why it is not verified, fit to show after the file's name. */
  problem: string;
  /** The ticks that were found good, and the hash at the last of them. */
  firstTick: number;
  lastTick: number;
  hash: string;
  /** It has no end mark, so the verdict is on its whole chunks. */
  cutOff: boolean;
}

export interface VerifyOptions {
  /** From 0 to 1. */
  onProgress?: (share: number) => void;
  signal?: AbortSignal;
}

export type VerifierReport = { progress: number } | { result: Verification } | { error: string };

/** Simulates the log again in a worker, as `crumple replay verify` does. A bad log is a verdict, and no rejection. */
export async function verifyLog(log: Blob, { onProgress, signal }: VerifyOptions = {}): Promise<Verification> {
  signal?.throwIfAborted();
  const worker = new Worker(new URL('./verifier_worker.js', import.meta.url), { type: 'module' });
  try {
    return await new Promise<Verification>((resolve, reject) => {
      signal?.addEventListener('abort', () => {
        reject(new DOMException('the verification was stopped', 'AbortError'));
      });
      worker.onerror = () => {
        reject(new Error('the verifier did not load'));
      };
      worker.onmessage = ({ data }: MessageEvent<VerifierReport>) => {
        if ('progress' in data) onProgress?.(data.progress);
        else if ('result' in data) resolve(data.result);
        else reject(new Error(data.error));
      };
      worker.postMessage(log);
    });
  } finally {
    worker.terminate();
  }
}
