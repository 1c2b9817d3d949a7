import { type ListedSession, listSessions, ServerError } from 'crumple-client';

import { make, messageOf, part, sentence, setText } from './dom.js';
import { hideNotice } from './notice.js';

const refreshMs = 5000;

export function sessionLink(session: string, watch: boolean): string {
  return `?${new URLSearchParams(watch ? { session, watch: '1' } : { session }).toString()}`;
}

function row({ name, scene, players, seats, freeSeats }: ListedSession): HTMLElement {
  const about = make(
    'span',
    {},
    name,
    make('small', {}, `${scene}, ${String(players)} of ${String(seats)} seats taken`),
  );
  const play = freeSeats > 0 ? [make('a', { className: 'button first', href: sessionLink(name, false) }, 'Play')] : [];
  return make(
    'li',
    { className: 'row' },
    about,
    ...play,
    make('a', { className: 'button', href: sessionLink(name, true) }, 'Watch'),
  );
}

/** Until the signal. */
export async function showLobby(server: URL, signal: AbortSignal): Promise<void> {
  hideNotice();
  part('lobby').hidden = false;
  signal.addEventListener('abort', () => (part('lobby').hidden = true));
  let shown = '';
  while (!signal.aborted) {
    try {
      const sessions = await listSessions(server);
      setText(part('lobby-note'), sessions.length === 0 ? 'This server lists no session.' : '');
      // A link that is replaced loses the keyboard's focus.
      if (shown !== JSON.stringify(sessions)) part('sessions').replaceChildren(...sessions.map(row));
      shown = JSON.stringify(sessions);
    } catch (error) {
      const isClosed = error instanceof ServerError && error.status === 401;
      setText(
        part('lobby-note'),
        isClosed ? 'This server takes no guests. Ask its owner for a link.' : sentence(messageOf(error)),
      );
      part('by-name').hidden = isClosed;
      if (isClosed) return;
    }
    await new Promise((resolve) => setTimeout(resolve, refreshMs));
  }
}
