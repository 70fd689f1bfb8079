import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { openLog } from '../../adapters/log.ts';
import { startServer } from '../../server/http/server.ts';

/** The HTTP API of a studio, on a free loopback port. */
export async function openApi({ settings }) {
  const log = openLog('api', { GREENLIGHT_LOG_LEVEL: 'error' });
  const server = await startServer(settings, { host: '127.0.0.1', port: 0, log });

  /** `send('POST /v1/runs', body)`. A body that is not a plain object is sent as it is. */
  const withKey =
    (key) =>
    async (route, body = undefined, headers = {}) => {
      const [method, path] = route.split(' ');
      const response = await fetch(new URL(path, server.url), {
        method,
        redirect: 'manual',
        duplex: 'half',
        body: body?.constructor === Object ? JSON.stringify(body) : body,
        headers: { ...(key && { authorization: `Bearer ${key}` }), ...headers },
      });
      const text = await response.text();
      const isJson = /json(;|$)/.test(response.headers.get('content-type'));
      return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
    };

  return {
    ...server,
    withKey,
    /** A new member of a studio's workspace. */
    async member(greenlight, role, member = undefined) {
      const made = await greenlight.createKey({ role, member });
      return Object.assign(withKey(made.key), made);
    },
  };
}

/** A server that keeps what it is sent, until the test ends. */
export async function openReceiver(answer = (_request, response) => response.end()) {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push({ headers: request.headers, body: await text(request) });
    answer(request, response);
  });
  const up = (port) => once(server.listen(port, '127.0.0.1'), 'listening');
  const down = () => void server.close().closeAllConnections();
  await up(0);
  const { port } = server.address();
  onTestFinished(down);
  return { url: `http://127.0.0.1:${port}`, received, down, up: () => up(port) };
}
