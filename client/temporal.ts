import { Client, Connection } from '@temporalio/client';
import type { Settings } from '../domain/settings.ts';
import { connectionOptions } from '../worker/temporal-options.ts';

export const openTemporal = (temporal: Settings['temporal']): Client =>
  new Client({ namespace: temporal.namespace, connection: Connection.lazy(connectionOptions(temporal)) });
