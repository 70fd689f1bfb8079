import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Programs } from '../config/settings.ts';
import type { Running } from './liveness.ts';

export interface TemporalServer extends Running {
  program: string;
  port: number;
  uiPort: number;
}

export interface PostgresServer extends Running {
  program: string;
  port: number;
  url: string;
}

/** What a worker or an API was started with. The values of its settings are never written down. */
export interface Setup {
  /** A digest of the build and the settings. */
  setup: string;
  settingNames?: string[];
}

export interface ApiServer extends Running, Setup {
  port: number;
  /** From `up` until `down`. Meanwhile any command restarts it if it dies. */
  wanted: boolean;
}

/** What was last started in a home. Losing it loses no data. */
export interface StackState {
  temporal?: TemporalServer;
  postgres?: PostgresServer;
  worker?: Running & Setup;
  api?: ApiServer;
  programs?: Programs;
  /** A digest of the build and the database that were last migrated. */
  migrated?: string;
  /** False while parts are being started, so that no other command trusts a process that does not answer yet. */
  ready?: boolean;
}

const fileIn = (home: string) => join(home, 'stack.json');

export function readState(home: string): StackState {
  return existsSync(fileIn(home)) ? JSON.parse(readFileSync(fileIn(home), 'utf8')) : {};
}

/** Only the holder of the home's lock writes. */
export function updateState(home: string, change: StackState): void {
  const state = JSON.stringify({ ...readState(home), ...change }, null, 2);
  writeFileSync(`${fileIn(home)}.new`, state, { mode: 0o600, flush: true });
  renameSync(`${fileIn(home)}.new`, fileIn(home));
}
