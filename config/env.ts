import type { z } from 'zod';
import type { CORE_SETTINGS, Setting } from './schema.ts';

/** Environment variables as a process receives them. */
export type RawEnv = Record<string, string | undefined>;

type Groups = typeof CORE_SETTINGS;
type Schema = Groups['shared'] & Groups['worker'] & Groups['api'] & Groups['command'] & Groups['system'];

export type SettingName = keyof Schema;

/** Every setting by its variable's name: checked, typed, and with its default. It holds the providers' settings too. */
export type Env = { [Name in SettingName]: z.output<ReturnType<Schema[Name]['schema']>> };

/** An empty value counts as unset. */
export const isSet = (raw: RawEnv, name: string): boolean => Boolean(raw[name]?.trim());

/** Lists the bad values, and leaves each at its default. */
export function readSettings(schema: Record<string, Setting>, raw: RawEnv) {
  const problems: string[] = [];
  const entries = Object.entries(schema).map(([name, setting]) => {
    const parsed = isSet(raw, name) ? setting.schema().safeParse(raw[name]) : undefined;
    // The value is never repeated: even a URL can hold a password.
    if (parsed?.error) problems.push(`${name} must be ${setting.expected}.`);
    return [name, parsed?.data ?? setting.default] as const;
  });
  return { values: Object.fromEntries(entries), problems };
}

/** A local server needs only its address. */
export const hasLanguageModel = (env: Env): boolean => Boolean(env.OPENAI_API_KEY || env.OPENAI_BASE_URL);
