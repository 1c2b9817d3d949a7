import { readLog } from './log_bytes.js';
import * as native from './native/bindings.js';
import { type Library, loadLibrary } from './native/library.js';
import { View } from './view.js';

let logsOpened = 0;

/** Plays a log from its recorded motion, whatever simulation revision recorded it. */
export class Playback {
  readonly view: View;
  readonly #library: Library;
  readonly #path = `/${String(++logsOpened)}.crlog`;
  readonly #name: string;
  #handle: number;

  /** Reads the log through once, and stands at its first tick, not paused. An error names the file. */
  static async open(log: Blob, options: { simulateCloth?: boolean } = {}): Promise<Playback> {
    const name = log instanceof File ? log.name : 'the log';
    return new Playback(await loadLibrary(), name, await readLog(log), options.simulateCloth ?? true);
  }

  private constructor(library: Library, name: string, bytes: Uint8Array, simulateCloth: boolean) {
    const { c, heap } = library;
    this.#library = library;
    this.#name = name;
    c.FS.writeFile(this.#path, bytes, { canOwn: true });
    try {
      this.#handle = heap.create((error, errorSize) => {
        const given = heap.lendStruct(native.playbackOptions, { noCloth: !simulateCloth });
        return c._crumple_playback_create(
          heap.lendText(this.#path),
          given,
          native.playbackOptions.size,
          error,
          errorSize,
        );
      });
    } catch (cause) {
      throw new Error(this.#named(cause instanceof Error ? cause.message : String(cause)), { cause });
    } finally {
      // The playback keeps it open, and its bytes go when that is closed.
      c.FS.unlink(this.#path);
    }
    this.view = new View(library, c._crumple_playback_view(this.#handle));
  }

  get firstTick(): number {
    return Number(this.#library.c._crumple_playback_first_tick(this.#handle));
  }
  get lastTick(): number {
    return Number(this.#library.c._crumple_playback_last_tick(this.#handle));
  }
  /** Why it ends early, if the log is cut off or damaged. Otherwise empty. */
  get warning(): string {
    return this.#named(this.#library.heap.text(this.#library.c._crumple_playback_warning(this.#handle)));
  }
  get paused(): boolean {
    return this.#library.c._crumple_playback_paused(this.#handle) !== 0;
  }
  set paused(paused: boolean) {
    this.#library.c._crumple_playback_set_paused(this.#handle, paused ? 1 : 0);
  }
  /** Held within 1/64 and 64. */
  get speed(): number {
    return this.#library.c._crumple_playback_speed(this.#handle);
  }
  set speed(speed: number) {
    this.#library.c._crumple_playback_set_speed(this.#handle, speed);
  }

  /** In order of tick. */
  events(): native.TimelineEvent[] {
    return this.#library.heap.list(native.timelineEvent, this.#library.c._crumple_playback_events, this.#handle);
  }
  /** Those who are there at the tick that is shown. */
  players(): native.RecordedPlayer[] {
    return this.#library.heap.list(native.recordedPlayer, this.#library.c._crumple_playback_players, this.#handle);
  }

  /** Moves on by this much real time, unless it is paused. */
  update(seconds: number): void {
    this.#require(this.#library.c._crumple_playback_update(this.#handle, seconds));
  }
  seek(tick: number): void {
    this.#require(this.#library.c._crumple_playback_seek(this.#handle, tick));
  }
  /** Pauses, and moves by whole ticks. */
  step(ticks: number): void {
    this.#require(this.#library.c._crumple_playback_step(this.#handle, BigInt(ticks)));
  }

  close(): void {
    this.#library.c._crumple_playback_destroy(this.#handle);
    this.#handle = this.view.handle = 0;
  }

  #named(message: string): string {
    return message.replace(this.#path, () => this.#name);
  }

  #require(succeeded: number): void {
    if (succeeded !== 0) return;
    const failure = this.#library.heap.text(this.#library.c._crumple_playback_failure(this.#handle));
    throw new Error(this.#named(failure) || 'the playback is closed');
  }
}
