// Text from a server, a log or a link only ever becomes a text node.

export function element<T extends HTMLElement>(id: string, Kind: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof Kind)) throw new Error(`the page lacks #${id}`);
  return found;
}

export function part(id: string): HTMLElement {
  return element(id, HTMLElement);
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: { className?: string; href?: string; onclick?: () => void },
  ...children: (string | Node)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A reader's screen and a selection are left alone while it stays the same. */
export function setText(target: HTMLElement, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

/** A server chooses these, so it must not fill the screen with one. */
export function firstLine(text: string, longest: number): string {
  const line = Array.from(text.slice(0, 2 * longest + 2).split(/[\r\n]/, 1)[0] ?? '');
  return line.length > longest ? `${line.slice(0, longest).join('')}…` : line.join('');
}

export function setRows(list: HTMLElement, rows: [string, string][]): void {
  const cells = rows.flat().map((cell) => firstLine(cell, 40));
  if (cells.length === list.children.length && cells.every((cell, i) => list.children[i]?.textContent === cell)) return;
  list.replaceChildren(...cells.map((cell, i) => make(i % 2 === 0 ? 'dt' : 'dd', {}, cell)));
}

export function clockText(seconds: number): string {
  const whole = Math.max(Math.floor(seconds), 0);
  return `${String(Math.floor(whole / 60))}:${String(whole % 60).padStart(2, '0')}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? '' : '.');
}
