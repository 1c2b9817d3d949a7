// The routes that a server under --open answers without the admin token.

export interface ListedSession {
  name: string;
  scene: string;
  players: number;
  seats: number;
  freeSeats: number;
  spectators: number;
}

export interface GuestOptions {
  /** `default` by default. */
  session?: string;
  spectate?: boolean;
}

export class ServerError extends Error {
  /** The HTTP status, or 0 if there was no answer. */
  readonly status: number;

  constructor(message: string, status: number, options?: ErrorOptions) {
    super(message, options);
    this.status = status;
  }
}

const timeoutMs = 10_000;

/** A server's address may have a path, as behind a proxy. */
export function routeUrl(server: string | URL, route: string): URL {
  const base = new URL(server, location.href);
  if (!base.pathname.endsWith('/')) base.pathname += '/';
  return new URL(`v1/${route}`, base);
}

async function ask(url: URL, request: RequestInit): Promise<unknown> {
  let response: Response;
  try {
    response = await fetch(url, { ...request, signal: AbortSignal.timeout(timeoutMs) });
  } catch (cause) {
    // A browser hides another origin's refusal, so the two look the same.
    const doubt = url.origin === location.origin ? '' : ', or is not under --open';
    throw new ServerError(`the server at ${url.host} does not answer${doubt}`, 0, { cause });
  }
  const body: unknown = await response.json().catch(() => undefined);
  if (response.ok && body !== undefined) return body;
  const said = typeof body === 'object' && body !== null && 'error' in body ? body.error : undefined;
  const message =
    typeof said === 'string' ? said : `${url.host} gave status ${String(response.status)}, and no answer of Crumple's`;
  throw new ServerError(message, response.status);
}

export async function listSessions(server: string | URL): Promise<ListedSession[]> {
  type Row = Omit<ListedSession, 'freeSeats'> & { free_seats: number };
  const { sessions } = (await ask(routeUrl(server, 'lobby'), {})) as { sessions: Row[] };
  return sessions.map(({ free_seats: freeSeats, ...rest }) => ({ ...rest, freeSeats }));
}

/** In Base64. It is good for one connection, within 30 s. */
export async function guestToken(server: string | URL, options: GuestOptions = {}): Promise<string> {
  const url = routeUrl(server, `sessions/${encodeURIComponent(options.session ?? 'default')}/tokens`);
  const body = JSON.stringify({ role: options.spectate ? 'spectator' : 'player' });
  return ((await ask(url, { method: 'POST', body })) as { token: string }).token;
}
