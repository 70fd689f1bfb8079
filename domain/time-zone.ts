import { z } from 'zod';

function isTimeZone(name: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone: name }));
  } catch {
    return false;
  }
}

// The default skips the check, since loading the zone data would slow every command down.
export const timeZone = z
  .string()
  .refine((name) => name === 'UTC' || isTimeZone(name), 'Expected a time zone such as Europe/Paris');
