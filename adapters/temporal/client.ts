import { Client, Connection } from '@temporalio/client';
import type { Settings } from '../../config/settings.ts';
import { connectionOptions } from './connection.ts';

export const openTemporal = (temporal: Settings['temporal']): Client =>
  new Client({ namespace: temporal.namespace, connection: Connection.lazy(connectionOptions(temporal)) });
