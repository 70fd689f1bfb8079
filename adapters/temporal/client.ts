import { Client, Connection } from '@temporalio/client';
import type { Settings } from '../../config/settings.ts';

export const openTemporal = ({ namespace, ...options }: Settings['temporal']): Client =>
  new Client({ namespace, connection: Connection.lazy(options) });
