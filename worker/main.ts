import { openLog } from '../adapters/log.ts';
import { messageOf } from '../domain/errors.ts';
import { scrub } from '../domain/secrets.ts';
import { parseEnv } from '../stack/env.ts';
import { builtFile, homeOf } from '../stack/paths.ts';
import { resolveSettings } from '../stack/settings.ts';
import { readState } from '../stack/state.ts';
import { startWorker } from './worker.ts';

// Started by `greenlight worker` or in the background, once the services answer and the schema is current.
try {
  const env = parseEnv();
  const settings = await resolveSettings(env, readState(homeOf(env)));
  const worker = await startWorker(settings, builtFile('workflows.js'), {
    mediaOnly: process.argv.includes('--media-only'),
  });
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void worker.stop());
  openLog('worker', env).info('Polling');
  // The command that started this worker may have gone, and that is no error.
  process.send?.('polling', undefined, undefined, () => {});
  await worker.stopped;
  process.exit(0);
} catch (error) {
  console.error(`Fatal: ${scrub(messageOf(error))}`);
  process.exit(1);
}
