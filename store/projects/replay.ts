import { createHash, randomUUID } from 'node:crypto';
import canonicalize from 'canonicalize';
import { messageOf } from '../../domain/errors.ts';
import { applyCommands, type Command } from '../../domain/timeline/commands.ts';
import { EMPTY_TIMELINE, type Item, type Timeline } from '../../domain/timeline/timeline.ts';
import { quoted } from '../../domain/words.ts';
import type { Db } from '../db.ts';

const REVISIONS_PER_READ = 100;

interface StoredRevision {
  project: string;
  name: string;
  number: number;
  commands: Command[];
  hash: string;
  /** Of its timeline's JSON, exactly as it is stored. */
  textHash: string;
}

async function* everyRevision(db: Db): AsyncGenerator<StoredRevision> {
  for (let after: Pick<StoredRevision, 'project' | 'number'> | undefined = { project: '', number: 0 }; after; ) {
    const page: StoredRevision[] = await db.rows`
      select project_id as project, (select name from projects where id = project_id), number, commands, hash,
        encode(sha256(convert_to(timeline::text, 'utf8')), 'hex') as "textHash"
      from revisions where (project_id, number) > (${after.project}, ${after.number})
      order by project_id, number limit ${REVISIONS_PER_READ}`;
    yield* page;
    after = page.at(-1);
  }
}

/** Gives the SHA-256 of a timeline as `toJson` writes it. Revisions share most of their items, so each is written once. */
function timelineHasher(toJson: (value: unknown) => string | undefined) {
  const written = new WeakMap<Item, string>();
  const placeholder = randomUUID();
  function jsonOf(item: Item): string {
    if (!written.has(item)) written.set(item, toJson(item) as string);
    return written.get(item) as string;
  }
  return (timeline: Timeline): string => {
    const outline = toJson({ ...timeline, tracks: timeline.tracks.map((track) => ({ ...track, items: placeholder })) });
    const hash = createHash('sha256');
    for (const [index, text] of (outline as string).split(`"${placeholder}"`).entries()) {
      const track = timeline.tracks[index];
      hash.update(track ? `${text}[${track.items.map(jsonOf).join()}]` : text);
    }
    return hash.digest('hex');
  };
}

/** Each revision is replayed on the stored one before it, so that one bad revision is reported once. */
export async function replayProjects(db: Db): Promise<string[]> {
  const [hashOf, textHashOf] = [timelineHasher(canonicalize), timelineHasher(JSON.stringify)];
  const problems = [];
  let previous = EMPTY_TIMELINE;
  for await (const { project, name, number, commands, hash, textHash } of everyRevision(db)) {
    let problem: string | undefined;
    try {
      previous = applyCommands(number === 0 ? EMPTY_TIMELINE : previous, commands);
      if (hashOf(previous) !== hash) problem = 'does not replay to its hash.';
      else if (textHashOf(previous) === textHash) continue;
    } catch (error) {
      problem = `does not replay: ${messageOf(error)}`;
    }
    // Other text may still be the same timeline, with its keys in another order. There is none if it has just been erased.
    const stored = await db.first<{ timeline: Timeline }>`
      select timeline from revisions where project_id = ${project} and number = ${number}`;
    if (!stored) continue;
    if (!problem && canonicalize(stored.timeline) !== canonicalize(previous))
      problem = 'is stored differently from what it replays to.';
    if (problem) problems.push(`Revision ${number} of ${quoted(name)} ${problem}`);
    previous = stored.timeline;
  }
  return problems;
}
