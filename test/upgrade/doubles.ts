import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import getPort, { portNumbers } from 'get-port';
import { findPrograms } from '../../stack/index.ts';
import { eventually } from '../../stack/processes.ts';
import { startFalDouble } from '../support/fal-double.ts';
import { startPlatformDouble } from '../support/platform-double.ts';

const PORT_WAIT_MS = 300_000;

/** A webhook's receiver, which fails every message until `accept` is called. */
async function startReceiver(port) {
  const accepted = [];
  let accepting = false;
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (accepting && body) accepted.push({ headers: request.headers, body });
    response.writeHead(accepting ? 200 : 500).end();
  });
  // The address is sealed in the home, so the port cannot change. Another run of this test may be using it.
  const listen = () =>
    once(server.listen(port, '127.0.0.1'), 'listening').then(
      () => true,
      () => false,
    );
  if (!(await eventually(listen, PORT_WAIT_MS))) throw new Error(`The webhook's port, ${port}, is taken.`);
  return {
    url: `http://127.0.0.1:${port}`,
    accepted,
    accept() {
      accepting = true;
    },
    close: () => server.close().closeAllConnections(),
  };
}

/** All that is outside a home: fal, TikTok and a webhook's receiver. Given what `save` returned, they carry on. */
export async function startDoubles(saved = undefined) {
  const programs = await findPrograms();
  const jobs = saved?.fal.jobs.map((job) => ({
    ...job,
    sentAt: Date.parse(job.sentAt),
    startsAt: Date.parse(job.startsAt),
    endsAt: job.endsAt ? Date.parse(job.endsAt) : Infinity,
  }));
  const fal = await startFalDouble(programs, { longSide: 96, account: saved && { key: saved.fal.key, jobs } });

  const platforms = await startPlatformDouble();
  // Its access tokens are always due for renewal, so posting needs the sealed refresh token, however old the home is.
  const account = Object.assign(platforms.addAccount('tiktok', { expiresIn: 60 }), saved?.account);
  // Without this setting, secrets are sealed with the home's own secret.key.
  const { GREENLIGHT_SECRET_KEY: _, ...platformEnv } = platforms.env;

  // Below the ports that the stack and the system choose from.
  const port = saved?.port ?? (await getPort({ host: '127.0.0.1', port: portNumbers(17_300, 17_400) }));
  const receiver = await startReceiver(port);

  return {
    programs,
    fal,
    account,
    receiver,
    env: {
      ...fal.env,
      ...platformEnv,
      GREENLIGHT_PROVIDER_LIMIT: '30',
      GREENLIGHT_SEND_SECONDS: '15',
      GREENLIGHT_SEARCH_SECONDS: '2',
    },
    save: () => ({
      port,
      account: { name: account.name, clientSecret: account.clientSecret, refreshToken: account.refreshToken },
      fal: {
        key: fal.key,
        jobs: fal.jobs().map((job) => ({
          ...job,
          sentAt: new Date(job.sentAt),
          startsAt: new Date(job.startsAt),
          endsAt: job.endsAt === Infinity ? null : new Date(job.endsAt),
        })),
      },
    }),
    async close() {
      receiver.close();
      platforms.close();
      await fal.close();
    },
  };
}
