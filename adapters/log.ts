import { destination, type Logger, pino, stdTimeFunctions } from 'pino';
import type { Env } from '../config/env.ts';
import { scrub } from '../domain/secrets.ts';

/** One JSON object a line, on standard error. */
export const openLog = (part: string, env: Env): Logger =>
  pino(
    {
      name: part,
      level: env.GREENLIGHT_LOG_LEVEL,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err: (error) => scrub(String(error?.stack ?? error)) },
    },
    destination(2),
  );
