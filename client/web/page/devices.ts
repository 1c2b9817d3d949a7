// The keyboard, mouse, gamepad and touch screen, read as one.
import { Vector2 } from 'three';

import { part } from './dom.js';

/** For each: the keys, by their places, and the button of a standard gamepad. */
const bindings = {
  jump: [['Space'], 0],
  boost: [['ShiftLeft', 'ShiftRight'], 1],
  crouch: [['KeyX'], 2],
  use: [['KeyF'], 3],
  rollLeft: [['KeyJ'], 4],
  rollRight: [['KeyL'], 5],
  followNext: [['KeyT'], 8],
  overview: [['KeyC'], 9],
  // Not Ctrl as in the viewer, since Ctrl+W closes the tab.
  button0: [['KeyR', 'Mouse0'], 11],
  button1: [['KeyV'], 10],
  button2: [['KeyB']],
  button3: [['KeyN']],
  nextPlace: [['KeyG'], 12],
  prone: [['KeyZ'], 13],
  grab: [['KeyE'], 14],
  toss: [['KeyQ'], 15],
  noseDown: [['KeyI']],
  noseUp: [['KeyK']],
  ahead: [['KeyW', 'ArrowUp']],
  back: [['KeyS', 'ArrowDown']],
  left: [['KeyA', 'ArrowLeft']],
  right: [['KeyD', 'ArrowRight']],
} satisfies Record<string, [string[], number?]>;
export type Action = keyof typeof bindings;

const boundKeys = new Set(Object.values(bindings).flatMap(([keys]) => keys));
const deadZone = 0.15;
const radiansPerPoint = 0.005;
const stickRadiansPerSecond = 2.5;

/** One frame's worth. Each vector is right and ahead, or right and up. */
export interface Reading {
  held: Set<Action>;
  /** Held now, and not in the frame before. */
  pressed: Set<Action>;
  keys: Vector2;
  gamepadStick: Vector2;
  touchStick: Vector2;
  /** The right trigger less the left. */
  triggers: number;
  /** In radians. */
  look: Vector2;
  zoom: number;
}

function pastDeadZone(value = 0): number {
  return (Math.sign(value) * Math.max(Math.abs(value) - deadZone, 0)) / (1 - deadZone);
}

export class Devices {
  /** Keys by their codes, and the screen's buttons by their actions. */
  readonly #down = new Set<string>();
  /** A tap that is over within one frame still counts in it. */
  readonly #tapped = new Set<string>();
  readonly #fingers = new Map<number, Vector2>();
  readonly #touchStick = new Vector2();
  readonly #look = new Vector2();
  #zoom = 1;
  #heldBefore = new Set<Action>();
  #isTouchScreen = matchMedia('(pointer: coarse)').matches;

  constructor(canvas: HTMLCanvasElement) {
    this.#listenToKeys(canvas);
    this.#listenToPicture(canvas);
    this.#listenToScreenControls();
  }

  get isTouchScreen(): boolean {
    return this.#isTouchScreen;
  }

  read(seconds: number): Reading {
    // Browsers offer gamepads only to secure pages.
    const gamepad = isSecureContext ? navigator.getGamepads().find((each) => each?.mapping === 'standard') : undefined;
    const held = new Set<Action>();
    for (const [action, [keys, button]] of Object.entries(bindings) as [Action, [string[], number?]][]) {
      const isDown = [action, ...keys].some((name) => this.#down.has(name) || this.#tapped.has(name));
      if (isDown || (button !== undefined && gamepad?.buttons[button]?.pressed)) held.add(action);
    }
    const stick = (first: number): Vector2 =>
      new Vector2(pastDeadZone(gamepad?.axes[first]), -pastDeadZone(gamepad?.axes[first + 1]));
    const axis = (less: Action, more: Action): number => Number(held.has(more)) - Number(held.has(less));
    const reading = {
      held,
      pressed: new Set([...held].filter((action) => !this.#heldBefore.has(action))),
      keys: new Vector2(axis('left', 'right'), axis('back', 'ahead')),
      gamepadStick: stick(0),
      touchStick: new Vector2(pastDeadZone(this.#touchStick.x), pastDeadZone(this.#touchStick.y)),
      triggers: (gamepad?.buttons[7]?.value ?? 0) - (gamepad?.buttons[6]?.value ?? 0),
      look: stick(2)
        .multiplyScalar(stickRadiansPerSecond * seconds)
        .addScaledVector(this.#look, radiansPerPoint),
      zoom: this.#zoom,
    };
    this.#heldBefore = held;
    this.#tapped.clear();
    this.#look.set(0, 0);
    this.#zoom = 1;
    return reading;
  }

  #press(name: string): void {
    this.#down.add(name);
    this.#tapped.add(name);
  }

  #listenToKeys(canvas: HTMLCanvasElement): void {
    addEventListener('keydown', (event) => {
      const owners = event.code.startsWith('Arrow') ? '.card, input, select' : '.card';
      const isForPage = event.target instanceof Element && event.target.closest(owners) !== null;
      if (isForPage || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.code === 'KeyM') {
        // A browser refuses for a moment after Esc, and the player presses again.
        if (document.pointerLockElement) document.exitPointerLock();
        else Promise.resolve(canvas.requestPointerLock()).catch(() => undefined);
      }
      if (!boundKeys.has(event.code)) return;
      event.preventDefault();
      // Or Space would also click the button that was last used.
      if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
      this.#press(event.code);
    });
    addEventListener('keyup', (event) => this.#down.delete(event.code));
    // A key that is let go in another window is never reported.
    addEventListener('blur', () => {
      this.#down.clear();
    });
  }

  #listenToPicture(canvas: HTMLCanvasElement): void {
    addEventListener('pointerdown', (event) => (this.#isTouchScreen = event.pointerType === 'touch'));
    canvas.oncontextmenu = () => false;
    canvas.onpointerdown = (event) => {
      if (document.pointerLockElement) {
        this.#press(`Mouse${String(event.button)}`);
        return;
      }
      canvas.setPointerCapture(event.pointerId);
      this.#fingers.set(event.pointerId, new Vector2(event.clientX, event.clientY));
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      this.#down.delete('Mouse0');
      this.#fingers.delete(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (document.pointerLockElement) this.#look.add({ x: event.movementX / 2, y: -event.movementY / 2 });
      const finger = this.#fingers.get(event.pointerId);
      if (!finger) return;
      const now = new Vector2(event.clientX, event.clientY);
      const other = [...this.#fingers.values()].find((each) => each !== finger);
      if (other) this.#zoom *= (finger.distanceTo(other) + 1) / (now.distanceTo(other) + 1);
      else this.#look.add({ x: now.x - finger.x, y: finger.y - now.y });
      finger.copy(now);
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.#zoom *= 1.15 ** Math.sign(event.deltaY);
    };
  }

  #listenToScreenControls(): void {
    const [stick, knob] = [part('stick'), part('knob')];
    const setStick = (x: number, y: number): void => {
      this.#touchStick.set(x, y).clampScalar(-1, 1);
      const shown = this.#touchStick.clone().clampLength(0, 1).multiplyScalar(70);
      knob.style.translate = `${String(shown.x)}% ${String(-shown.y)}%`;
    };
    stick.onpointerdown = stick.onpointermove = (event) => {
      if (event.type === 'pointerdown') stick.setPointerCapture(event.pointerId);
      if (!stick.hasPointerCapture(event.pointerId)) return;
      const { left, top, width } = stick.getBoundingClientRect();
      setStick((event.clientX - left - width / 2) / (0.4 * width), (top + width / 2 - event.clientY) / (0.4 * width));
    };
    stick.onpointerup = stick.onpointercancel = () => {
      setStick(0, 0);
    };
    for (const button of part('pads').querySelectorAll('button')) {
      const action = button.dataset.action ?? '';
      button.oncontextmenu = () => false;
      button.onpointerdown = (event) => {
        button.setPointerCapture(event.pointerId);
        this.#press(action);
      };
      button.onpointerup = button.onpointercancel = () => this.#down.delete(action);
    }
  }
}
