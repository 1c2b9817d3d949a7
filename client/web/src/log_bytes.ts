/** A log is held whole in memory, and browsers refuse an array of 2 GiB. */
const maxLogBytes = 2 ** 30;

export async function readLog(log: Blob): Promise<Uint8Array> {
  if (log.size > maxLogBytes) {
    const name = log instanceof File ? log.name : 'the log';
    throw new RangeError(
      `${name}: is over 1 GiB, the most that a browser opens; "crumple replay cut" makes a shorter one`,
    );
  }
  return new Uint8Array(await log.arrayBuffer());
}
