import { destination, type Logger, pino, stdTimeFunctions } from 'pino';
import type { Settings } from '../config/settings.ts';
import { scrub } from '../domain/secrets.ts';

/** One JSON object a line, on standard error. */
export const openLog = (part: string, env: Settings['env']): Logger =>
  pino(
    {
      name: part,
      level: env.GREENLIGHT_LOG_LEVEL || 'info',
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err: (error) => scrub(String(error?.stack ?? error)) },
    },
    destination(2),
  );
