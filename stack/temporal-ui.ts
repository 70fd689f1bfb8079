// Temporal's UI can signal and cancel any run, and has no key of its own. So it listens where no browser will connect,
// and operators reach it through a guard.
import { randomBytes, randomInt, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, request } from 'node:http';
import { pipeline } from 'node:stream';
import { LOOPBACK } from './paths.ts';
import type { TemporalUi } from './state.ts';

/** Among the Fetch standard's "bad ports", which browsers refuse under any host name. */
const BLOCKED_PORTS = [6665, 6666, 6667, 6668, 6669, 6697, 6566, 4045, 3659, 10080, 1719, 1720, 1723];

async function isFree(host: string, port: number): Promise<boolean> {
  const server = createServer().listen(port, host);
  return once(server, 'listening').then(
    () => once(server.close(), 'close').then(() => true),
    () => false,
  );
}

/** Where the UI itself is to listen. Undefined if every port that would be safe is taken. */
export async function chooseUiAddress(previous?: TemporalUi | null): Promise<TemporalUi | undefined> {
  // There are few such ports, so on Linux, where all of 127/8 is loopback, each stack takes an address of its own.
  const host = process.platform === 'linux' ? `127.${[1, 2, 3].map(() => randomInt(1, 255)).join('.')}` : LOOPBACK;
  const path = previous?.path ?? `/${randomBytes(16).toString('hex')}`;
  for (const port of BLOCKED_PORTS) if (await isFree(host, port)) return { host, port, path };
  return undefined;
}

function isAllowed({ url = '', headers: { host = '', origin } }: IncomingMessage, { path }: TemporalUi): boolean {
  const [given, secret] = [Buffer.from(/^\/[^/?]*/.exec(url)?.[0] ?? ''), Buffer.from(path)];
  // Any port will do, since an SSH tunnel may change it.
  const isLoopback = /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host);
  const isOwnPage = origin === undefined || origin === `http://${host}`;
  return isLoopback && isOwnPage && given.length === secret.length && timingSafeEqual(given, secret);
}

/** Passes on the requests that know the UI's secret path, and resolves once it listens. */
export async function guardTemporalUi(port: number, findUi: () => TemporalUi | null | undefined): Promise<void> {
  const server = createServer((incoming, outgoing) => {
    const refuse = (status: number, text: string) =>
      outgoing.writeHead(status, { 'Content-Type': 'text/plain' }).end(text);
    const ui = findUi();
    if (!ui || !isAllowed(incoming, ui)) return refuse(403, 'Open the address that "greenlight status" shows.\n');
    const { method, url: path, headers } = incoming;
    const forwarded = request({ host: ui.host, port: ui.port, method, path, headers }, (answer) => {
      // The address is the key, so a link that leaves the UI must not carry it.
      outgoing.writeHead(answer.statusCode ?? 502, { ...answer.headers, 'referrer-policy': 'same-origin' });
      pipeline(answer, outgoing, () => {});
    });
    forwarded.on('error', () =>
      outgoing.headersSent ? outgoing.destroy() : refuse(502, 'Temporal is not running.\n'),
    );
    outgoing.on('close', () => forwarded.destroy());
    incoming.pipe(forwarded);
  });
  await once(server.listen(port, LOOPBACK), 'listening');
}
