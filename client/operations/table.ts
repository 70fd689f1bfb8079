import * as exported from './all.ts';

type Exported = typeof exported;
type Table = { [Name in keyof Exported as Exported[Name] extends { handle: unknown } ? Name : never]: Exported[Name] };

/** Everything that a user can do. The SDK's methods are these, and the CLI calls them. */
export const OPERATIONS = Object.fromEntries(
  Object.entries(exported).filter(([, value]) => 'handle' in Object(value)),
) as Table;
