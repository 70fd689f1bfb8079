import { setTimeout as sleep } from 'node:timers/promises';
import type { Changes } from '../../domain/workspaces/changes.ts';
import type { Db } from '../../store/db.ts';
import { type Mark, newestEventId, recentMarks } from '../../store/workspaces/changes.ts';

const LOOK_EVERY_MS = 200;
/** An event takes its id before it commits, so each look goes back over the ids of this many earlier looks. */
const OVERLAP_LOOKS = 15;
const SAVED_WITHIN_SECONDS = 10;

interface Listener {
  workspace: string;
  /** Every change from now on will be announced. */
  onReady(): void;
  onChanges(changes: Changes): void;
  /** Changes may have been missed. Nothing more is announced. */
  onError(error: unknown): void;
}

const changesIn = (marks: Mark[]): Changes => ({
  runs: [...new Set(marks.flatMap(({ runs }) => runs))],
  projects: [...new Set(marks.flatMap(({ project }) => project ?? []))],
  workspace: marks.some(({ runs, project }) => runs.length === 0 && project === null),
});

/**
 * One loop looks for changes on behalf of all of a server's streams, and only while there are any. NOTIFY would make
 * every writer's commit wait its turn, watched or not, and does not pass through a pooler.
 */
export function openChangeFeed(db: Db) {
  const listeners = new Set<Listener>();
  const ready = new WeakSet<Listener>();
  let looking = false;

  async function look(): Promise<void> {
    const newest: number[] = [];
    for (let seen = new Set<string>(); listeners.size > 0; await sleep(LOOK_EVERY_MS)) {
      const audience = [...listeners];
      if (newest.push(await newestEventId(db)) > OVERLAP_LOOKS) newest.shift();
      const workspaces = [...new Set(audience.map(({ workspace }) => workspace))];
      const marks = await recentMarks(db, workspaces, newest[0] ?? 0, SAVED_WITHIN_SECONDS);
      const news = marks.filter(({ id }) => !seen.has(id));
      seen = new Set(marks.map(({ id }) => id));
      for (const listener of audience.filter((each) => listeners.has(each))) {
        const own = news.filter(({ workspace }) => workspace === listener.workspace);
        if (!ready.has(listener)) listener.onReady();
        else if (own.length > 0) listener.onChanges(changesIn(own));
        ready.add(listener);
      }
    }
  }

  async function lookWhileHeard(): Promise<void> {
    looking = true;
    try {
      await look();
    } catch (error) {
      for (const listener of listeners) listener.onError(error);
      listeners.clear();
    }
    looking = false;
  }

  return {
    listen(listener: Listener, until: AbortSignal): void {
      listeners.add(listener);
      until.addEventListener('abort', () => listeners.delete(listener));
      if (!looking) void lookWhileHeard();
    },
  };
}
