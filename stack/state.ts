import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Programs } from '../config/settings.ts';
import type { ProcessRef } from './liveness.ts';

/** The background processes that make up a stack, in the order that they start. */
export const PARTS = ['temporal', 'postgres', 'worker', 'api'] as const;
export type Part = (typeof PARTS)[number];

export interface TemporalServer extends ProcessRef {
  program: string;
  port: number;
  uiPort: number;
}

export interface PostgresServer extends ProcessRef {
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

export interface ApiServer extends ProcessRef, Setup {
  port: number;
  /** True from `up` until `down`. Meanwhile any command restarts the API if it dies. */
  wanted: boolean;
}

/** stack.json: what was last started in a home. Losing it loses no data. */
export interface StackState {
  temporal?: TemporalServer;
  postgres?: PostgresServer;
  worker?: ProcessRef & Setup;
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

/** The caller must hold the home's lock. */
export function updateState(home: string, change: StackState): void {
  const state = JSON.stringify({ ...readState(home), ...change }, null, 2);
  writeFileSync(`${fileIn(home)}.new`, state, { mode: 0o600, flush: true });
  renameSync(`${fileIn(home)}.new`, fileIn(home));
}
