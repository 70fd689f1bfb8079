import { Refusal } from '../../domain/errors.ts';
import { hashOf } from '../../domain/hash.ts';
import { briefIn } from '../../domain/planning/brief.ts';
import type { Script } from '../../domain/planning/plan.ts';
import { assetIdsOf } from '../../domain/timeline/timeline.ts';
import { quoted } from '../../domain/words.ts';
import { contentsOf } from '../../store/projects/assets.ts';
import { projectAt } from '../../store/projects/projects.ts';
import { newestVersions } from '../../store/recipes/recipes.ts';
import { type RunStart, startOf } from '../../store/runs/keyed.ts';
import type { Run } from '../../store/runs/runs.ts';
import type { Caller } from '../operation.ts';
import { importSources } from '../projects/download.ts';
import { projectName } from '../schemas.ts';
import { ownProjectOf, playheadOf, projectNameFor, requestOf, type StartInput, startIn } from './start-input.ts';

/** Asset ids. */
type Files = Record<'media' | 'refs', string[]>;

/** By the name of a part of the input: what the run was started with, and what is given now. */
type Comparison = Record<string, [unknown, unknown]>;

const hashText = (value: unknown) => hashOf(JSON.stringify(value ?? null));
const sourcesHash = ({ media, refs, encoding }: StartInput) => hashText([media, refs, encoding]);
const hasUrls = ({ media, refs }: StartInput) => [...media, ...refs].some((source) => URL.canParse(source));

const tableHash = ({ version, slots, rows, feed, uploads, batch }: StartInput) =>
  hashText([version, slots, rows, feed, uploads, batch]);

const textHashes = ({ select, conversation }: StartInput) => ({
  selection: hashText(select),
  conversation: hashText(conversation),
});

const fileHashes = async ({ db, workspace }: Caller, { media, refs }: Files) => ({
  media: hashOf(await contentsOf(db, workspace, media)),
  refs: hashOf(await contentsOf(db, workspace, refs)),
});

/** The parts of a start that the run's own row does not keep. */
export const inputHashesOf = async (caller: Caller, input: StartInput, files: Files, script?: Script) => ({
  steps: hashOf(script ?? null),
  ...textHashes(input),
  table: tableHash(input),
  ...(input.out && { destination: hashText(input.out) }),
  ...(await fileHashes(caller, files)),
  sources: sourcesHash(input),
});

export const importFilesOf = async (caller: Caller, { media, refs, encoding }: StartInput): Promise<Files> => ({
  media: await importSources(caller, media, encoding),
  refs: await importSources(caller, refs, encoding),
});

/** Refuses a start whose key belongs to a run with other input. `mode` only says where to stop, so it may differ. */
export async function requireSameInput(caller: Caller, earlier: Run, input: StartInput): Promise<void> {
  function requireEqual(comparison: Comparison): void {
    const [part] =
      Object.entries(comparison).find(([, [was, now]]) => hashOf(was ?? null) !== hashOf(now ?? null)) ?? [];
    if (!part) return;
    const other = ['steps', 'media', 'refs', 'metadata'].includes(part) ? 'other' : 'another';
    throw new Refusal(
      'conflict',
      `The key ${quoted(input.key ?? '')} already belongs to ${earlier.id}, which has ${other} ${part}.`,
    );
  }
  const request = requestOf(input);
  requireEqual({ request: [earlier.request, request] });

  const { db, workspace } = caller;
  const { inputs } = earlier;
  const start = await startOf(db, earlier.id);
  const named = input.project ?? projectName.safeParse(briefIn(request)?.saveTo).data;
  requireEqual({
    project: [start.project, (await projectNameFor(caller, named, input.conversation)) ?? ownProjectOf(earlier.id)],
    budget: [inputs.budget, input.budget],
    posture: [inputs.posture, input.posture],
    playhead: [inputs.focus.playhead, playheadOf(input)],
    model: [inputs.model, input.model],
    'thinking level': [inputs.thinking, input.thinking],
    'place in the queue': [Boolean(inputs.queued), Boolean(input.queue)],
    metadata: [start.metadata, input.metadata],
  });

  // The recipe may have a newer version by now.
  const version = input.recipe
    ? (input.version ?? (await newestVersions(db, workspace, start.at)).get(input.recipe))
    : undefined;
  const scriptNow = async () => (await startIn(caller, { ...input, version })).script;
  const stored = start.inputHashes;
  if (!stored) return requireEqual(await comparisonWithRecord(caller, earlier, start, input, await scriptNow()));

  const against = (hashes: object): Comparison =>
    Object.fromEntries(Object.entries(hashes).map(([part, hash]) => [part, [stored[part], hash]]));
  // A feed or a photo behind the same URL may have changed since, and is not read again.
  const isSameUrl = stored.table === tableHash(input) && /https?:\/\//i.test(input.feed ?? input.rows ?? '');
  if (!isSameUrl) requireEqual(against({ steps: hashOf((await scriptNow()) ?? null) }));
  requireEqual(against({ ...textHashes(input), destination: input.out && hashText(input.out) }));
  // The same URLs are not fetched again, since a signed one may have expired.
  if (hasUrls(input) && stored.sources === sourcesHash(input)) return;
  requireEqual(against(await fileHashes(caller, await importFilesOf(caller, input))));
}

/** For a run that was stored with no hashes. Its media are known only by what its timeline held when it began. */
async function comparisonWithRecord(
  { db, workspace }: Caller,
  earlier: Run,
  start: RunStart,
  input: StartInput,
  script?: Script,
): Promise<Comparison> {
  const filesOf = async (ids: string[]) => [...new Set((await contentsOf(db, workspace, ids)).map(({ file }) => file))];
  const { timeline } = await projectAt(db, earlier.project, start.revision ?? 0);
  const [held, media] = [await filesOf(assetIdsOf(timeline)), await filesOf(input.media)];
  const [attached, refs] = [await filesOf(earlier.inputs.refs), await filesOf(input.refs)];
  // A named project may hold more than the run brought, and a brief attaches files of its own.
  const brought = start.project === ownProjectOf(earlier.id) ? held : held.filter((file) => media.includes(file));
  return {
    // Planning again replaces the script.
    ...(earlier.round === 1 && { steps: [earlier.script, script] }),
    selection: [earlier.inputs.focus.selection.length > 0, input.select.length > 0],
    ...(!hasUrls(input) && {
      media: [brought.sort(), media.sort()],
      refs: [briefIn(earlier.request) ? attached.slice(0, refs.length) : attached, refs],
    }),
  };
}
