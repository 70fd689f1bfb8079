import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';

/** A shop's web server. `files` holds each path's body, or a status to answer with. `sent` lists the bodies that went out. */
export async function startFeedServer() {
  const [files, sent] = [new Map(), []];
  const server = createServer((request, response) => {
    const body = files.get(request.url) ?? 404;
    if (typeof body === 'number') return response.writeHead(body).end();
    const etag = `"${createHash('sha256').update(body).digest('hex')}"`;
    if (request.headers['if-none-match'] === etag) return response.writeHead(304).end();
    sent.push(request.url);
    response.writeHead(200, { etag }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    files,
    sent,
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}
