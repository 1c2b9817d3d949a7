// The card in the middle of the page.
import { element, make, part, setText } from './dom.js';

const progress = element('progress', HTMLProgressElement);

function show(title: string, text: string, choices: HTMLElement[]): void {
  setText(part('notice-title'), title);
  setText(part('notice-text'), text);
  part('choices').replaceChildren(...choices);
  part('notice').hidden = false;
}

/** With no share, the bar only shows that it is busy. */
export function showProgress(title: string, share?: number, text = ''): void {
  show(title, text, []);
  progress.hidden = false;
  if (share === undefined) progress.removeAttribute('value');
  else progress.value = share;
}

export function showFailure(title: string, text: string, choices: HTMLElement[] = []): void {
  show(title, text, [...choices, make('a', { className: 'button', href: './' }, 'All sessions')]);
  progress.hidden = true;
}

export function hideNotice(): void {
  part('notice').hidden = true;
}

export function showBanner(text: string): void {
  setText(part('banner'), text);
  part('banner').hidden = text === '';
}
