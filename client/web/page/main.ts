// Chooses what the page does: the lobby, a session or a log.
import { element, messageOf, sentence } from './dom.js';
import { play } from './live.js';
import { showLobby } from './lobby.js';
import { showFailure } from './notice.js';
import { replay } from './replay.js';
import { Screen } from './screen.js';

// The page is at play/ under the server's root, wherever a proxy has put that.
const server = new URL('..', location.href);
let screen: Screen | undefined;
let current = { controller: new AbortController(), done: Promise.resolve() };

/** Ends what the page is doing, and once that has let go of the screen, starts this. */
function start(activity: (signal: AbortSignal) => Promise<void>): void {
  current.controller.abort();
  const controller = new AbortController();
  const done = current.done
    .then(() => (controller.signal.aborted ? undefined : activity(controller.signal)))
    .catch((error: unknown) => {
      console.error(error);
      showFailure('Crumple cannot run', sentence(messageOf(error)));
    });
  current = { controller, done };
}

function open(log: File | undefined): void {
  if (log) start((signal) => replay(log, (screen ??= new Screen()), signal));
}

function followLink(): void {
  const query = new URLSearchParams(location.search);
  const session = query.get('session');
  // After the #, a token reaches no server's log. Base64's + must not be read as a space.
  const token = /^#token=(.+)/.exec(location.hash)?.[1];
  if (token !== undefined) history.replaceState(null, '', location.pathname + location.search);
  start((signal) => {
    if (session === null && token === undefined) {
      void showLobby(server, signal);
      return Promise.resolve();
    }
    const invitation = {
      server,
      session: session ?? '',
      watch: query.has('watch'),
      token: token && decodeURIComponent(token),
    };
    return play(invitation, (screen ??= new Screen()), signal);
  });
}

const chooser = element('file', HTMLInputElement);
chooser.onchange = () => {
  open(chooser.files?.[0]);
};
ondragover = () => false;
ondrop = (event) => {
  event.preventDefault();
  open(event.dataTransfer?.files[0]);
};
onhashchange = followLink;
// A page that the Back button restores has left its session.
onpageshow = ({ persisted }) => {
  if (persisted) followLink();
};
followLink();
