import { Client, Connection } from '@temporalio/client';
import type { Settings } from '../domain/settings.ts';

export const openTemporal = ({ address, namespace, apiKey }: Settings['temporal']): Client =>
  new Client({ namespace, connection: Connection.lazy({ address, apiKey }) });
