import type { Client } from '@temporalio/client';
import type { Settings } from '../domain/settings.ts';
import type { Db } from '../store/db.ts';
import type { Storage } from '../store/media/storage.ts';
import type { Provider } from './generation/provider.ts';

/** What activities are built from. */
export interface Services extends Pick<Settings, 'programs' | 'env'> {
  db: Db;
  temporal: Client;
  taskQueue: string;
  storage: Storage;
  /** By name; only those that are configured. */
  providers: Record<string, Provider>;
}

/** Enough to work on media, with no database. */
export type MediaServices = Pick<Services, 'storage' | 'programs' | 'env'>;
