import { existsSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Programs } from '../config/settings.ts';
import type { ProcessRef } from './liveness.ts';

/** The background processes that make up a stack, in the order that they start. */
export const PARTS = ['temporal', 'postgres', 'worker', 'api'] as const;
export type Part = (typeof PARTS)[number];

/** Where Temporal's UI listens, behind the supervisor's guard. */
export interface TemporalUi {
  host: string;
  port: number;
  /** The secret that its addresses start with. */
  path: string;
}

export interface TemporalServer extends ProcessRef {
  program: string;
  port: number;
  /** Null if it runs without one. Absent if version 0.1.0 started it, with a UI that is open to all. */
  ui?: TemporalUi | null;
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
  /** True from `up` until `down`. Meanwhile the API is restarted if it dies. */
  wanted: boolean;
}

interface Supervisor extends ProcessRef {
  /** A digest of the build and the settings that it restarts parts with. */
  setup: string;
  /** What it keeps alive, besides an API that is wanted. */
  parts: Part[];
}

/** stack.json: what was last started in a home. Losing it loses no data. */
export interface StackState {
  temporal?: TemporalServer;
  postgres?: PostgresServer;
  worker?: ProcessRef & Setup;
  api?: ApiServer;
  supervisor?: Supervisor;
  /** Where the supervisor serves Temporal's UI. */
  uiPort?: number;
  /** The folder that this file was written in. */
  home?: { path: string; inode: number };
  programs?: Programs;
  /** A digest of the build and the database that were last migrated. */
  migrated?: string;
  /** False while parts are being started, so that no other command trusts a process that does not answer yet. */
  ready?: boolean;
}

const fileIn = (home: string) => join(home, 'stack.json');

const identityOf = (home: string) => ({ path: realpathSync(home), inode: statSync(home).ino });

export function readState(home: string): StackState {
  if (!existsSync(fileIn(home))) return {};
  const state: StackState = JSON.parse(readFileSync(fileIn(home), 'utf8'));
  const { path, inode } = identityOf(home);
  // A copy of a home must not take the original's processes for its own. A home that was moved keeps its inode.
  return state.home && state.home.path !== path && state.home.inode !== inode ? {} : state;
}

/** The caller must hold the home's lock. */
export function updateState(home: string, change: StackState): void {
  const state = JSON.stringify({ ...readState(home), ...change, home: identityOf(home) }, null, 2);
  writeFileSync(`${fileIn(home)}.new`, state, { mode: 0o600, flush: true });
  renameSync(`${fileIn(home)}.new`, fileIn(home));
}

/** Notes a process that was just launched. If that fails, as on a full disk, it is killed: nothing could find it again. */
export function recordLaunch(home: string, { pid }: ProcessRef, change: StackState): void {
  try {
    updateState(home, change);
  } catch (error) {
    process.kill(pid, 'SIGKILL');
    throw error;
  }
}

export const forgetState = (home: string): void => rmSync(fileIn(home), { force: true });
