import type { HttpBindings } from '@hono/node-server';
import type { Context, Hono } from 'hono';
import type { Logger } from 'pino';
import type { Backend } from '../../operations/backend.ts';
import type { Kind } from '../../store/workspaces/access.ts';

export interface Site {
  backend: Backend;
  /** For signing download addresses. */
  secret: string;
  /** Resolves to what `find` makes of the secret, or to undefined if it is no good. Past the limit, that is a refusal. */
  screen<Found>(
    c: Call,
    kind: Kind,
    secret: string | undefined,
    find: (secret: string) => Promise<Found | undefined>,
  ): Promise<Found | undefined>;
  storageFolder: string;
  log: Logger;
  /** Aborted when the server begins to stop. */
  stopping: AbortSignal;
}

export interface Api {
  Bindings: HttpBindings;
  Variables: {
    site: Site;
    requestId: string;
    operation?: string;
    who?: { workspace: string; member: string };
    /** One of a flood of calls with no valid key. It is counted, and not logged. */
    shed?: boolean;
  };
}

export type App = Hono<Api>;
export type Call = Context<Api>;

/** The address that people reach this server at. Behind a proxy, only the setting knows it. */
export const originOf = (c: Call): string => new URL(c.var.site.backend.env.GREENLIGHT_PUBLIC_URL || c.req.url).origin;
