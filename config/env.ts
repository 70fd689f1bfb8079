import type { z } from 'zod';
import { Refusal } from '../domain/errors.ts';
import { SCHEMA, type Setting } from './schema.ts';

/** Environment variables as a process receives them. */
export type RawEnv = Record<string, string | undefined>;

export type SettingName = keyof typeof SCHEMA;

/** Every setting by its variable's name: checked, typed, and with its default. */
export type Env = { [Name in SettingName]: z.output<ReturnType<(typeof SCHEMA)[Name]['schema']>> };

/** An empty value counts as unset. */
export const isSet = (raw: RawEnv, name: string): boolean => Boolean(raw[name]?.trim());

/** Lists the bad values, and leaves each at its default. Only for commands that must work despite one. */
export function checkEnv(raw: RawEnv = process.env): { env: Env; problems: string[] } {
  const problems: string[] = [];
  const values = Object.entries<Setting>(SCHEMA).map(([name, setting]) => {
    const parsed = isSet(raw, name) ? setting.schema().safeParse(raw[name]) : undefined;
    // The value is never repeated: even a URL can hold a password.
    if (parsed?.error) problems.push(`${name} must be ${setting.expected}.`);
    return [name, parsed?.data ?? setting.default];
  });
  return { env: Object.fromEntries(values), problems };
}

export function parseEnv(raw: RawEnv = process.env): Env {
  const { env, problems } = checkEnv(raw);
  if (problems.length > 0) throw new Refusal('configuration', problems.join(' '));
  return env;
}

/** Variables that have Greenlight's prefix and are no setting. */
export const unknownVariables = (raw: RawEnv): string[] =>
  Object.keys(raw).filter((name) => name.startsWith('GREENLIGHT_') && !(name in SCHEMA));
