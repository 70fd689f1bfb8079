import type { Client } from '@temporalio/client';
import type { MediaServices } from '../adapters/media-services.ts';
import type { Provider } from '../adapters/providers/provider.ts';
import type { Db } from '../store/db.ts';

/** What activities are built from. */
export interface Services extends MediaServices {
  db: Db;
  temporal: Client;
  taskQueue: string;
  /** By name; only those that are configured. */
  providers: Record<string, Provider>;
}
