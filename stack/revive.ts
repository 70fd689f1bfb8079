// Started by the supervisor, with its environment, to restart what has died.
import { messageOf } from '../domain/errors.ts';
import { scrub } from '../domain/secrets.ts';
import { startStack } from './lifecycle.ts';
import { say } from './paths.ts';

const supervisorPid = process.ppid;
say(`${new Date().toISOString()} A part of the stack has died.`);
await startStack(process.env, { keepWorker: true, supervisorPid }).catch((error) => {
  say(`Fatal: ${scrub(messageOf(error))}`);
  process.exitCode = 1;
});
