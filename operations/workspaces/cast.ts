import { z } from 'zod';
import { nameTaken, Refusal, refuse } from '../../domain/errors.ts';
import { isNarrator } from '../../domain/films/board.ts';
import { LIMITS, requireWithin } from '../../domain/limits.ts';
import { withoutUndefined } from '../../domain/lists.ts';
import { personText, shortText } from '../../domain/runs/signals.ts';
import { quoted } from '../../domain/words.ts';
import { type KeptEntry, keptEntry, keyOf, MAX_KEPT } from '../../domain/workspaces/cast.ts';
import { getAssets } from '../../store/projects/assets.ts';
import { castOf, deleteCastEntry, saveCastEntry } from '../../store/workspaces/cast.ts';
import { lockSettings } from '../../store/workspaces/workspaces.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { assetId, noInput, onlyIfNew } from '../schemas.ts';
import { audit } from './audited.ts';

type Kind = KeptEntry['kind'];

const name = personText(60).regex(/\p{L}/u, 'A name needs a letter');
const entryInput = z.strictObject({
  name,
  look: personText(1000).optional(),
  /** They replace those that it has. */
  pictures: z.array(assetId).max(LIMITS.referencePictures).optional(),
  onlyIfNew,
});
const characterView = keptEntry.omit({ kind: true, ambience: true });
const placeView = keptEntry.omit({ kind: true, voice: true });

const listOf = async ({ db, workspace }: Caller, kind: Kind) =>
  (await castOf(db, workspace)).filter((each) => each.kind === kind);
const asCharacter = ({ kind: _, ambience: __, ...character }: KeptEntry) => character;
const asPlace = ({ kind: _, voice: __, ...place }: KeptEntry) => place;

async function save(
  caller: Caller,
  { onlyIfNew, ...changes }: Partial<KeptEntry> & Pick<KeptEntry, 'kind' | 'name'> & { onlyIfNew?: boolean },
): Promise<KeptEntry> {
  const { db, workspace } = caller;
  const notStill = (await getAssets(db, workspace, changes.pictures ?? [])).find(({ kind }) => kind !== 'image');
  if (notStill) refuse(`${quoted(notStill.name)} is not a still picture, so it cannot be a reference.`);
  return db.transaction(async (tx) => {
    // Two people who change different parts at once both get their way.
    await lockSettings(tx, workspace);
    const kept = await castOf(tx, workspace);
    const earlier = kept.find((each) => each.kind === changes.kind && keyOf(each.name) === keyOf(changes.name));
    if (earlier && onlyIfNew) throw nameTaken(earlier.kind, quoted(earlier.name));
    if (!earlier) requireWithin(kept.length + 1, MAX_KEPT, 'Characters and places in a workspace');
    const entry = { look: '', pictures: [], voice: null, ambience: null, ...withoutUndefined({ ...changes }) };
    const saved = earlier ? { ...earlier, ...withoutUndefined(changes), name: earlier.name } : entry;
    await saveCastEntry(tx, workspace, saved);
    await audit(tx, caller, `${changes.kind}_saved`, { name: saved.name });
    return saved;
  });
}

const remove = (caller: Caller, kind: Kind, called: string) =>
  caller.db.transaction(async (tx) => {
    if (!(await deleteCastEntry(tx, caller.workspace, kind, called))) {
      const command = kind === 'place' ? 'places' : 'cast';
      throw new Refusal('not_found', `There is no ${kind} ${quoted(called)}. \`greenlight ${command}\` lists them.`);
    }
    await audit(tx, caller, `${kind}_deleted`, { name: called });
    return { name: called };
  });

export const listCharacters = defineOperation({
  summary: "The workspace's cast: the characters that it keeps across films.",
  role: 'viewer',
  route: 'GET /characters',
  input: noInput,
  output: z.array(characterView),
  handle: async (_, caller) => (await listOf(caller, 'character')).map(asCharacter),
});

export const putCharacter = defineOperation({
  summary: 'Add a character to the cast, or change the parts that are given. Any film that names them uses them.',
  role: 'editor',
  route: 'PUT /characters/{name}',
  input: entryInput.extend({ voice: shortText.nullish().describe('A name, a description or both. Null clears it') }),
  output: characterView,
  async handle(changes, caller) {
    if (isNarrator(keyOf(changes.name)))
      refuse("The narrator's voice is the brand's: `greenlight brand set --narrator VOICE`.");
    return asCharacter(await save(caller, { ...changes, kind: 'character' }));
  },
});

export const deleteCharacter = defineOperation({
  summary: 'Take a character out of the cast. Films that were already planned keep them.',
  role: 'editor',
  route: 'DELETE /characters/{name}',
  input: z.strictObject({ name }),
  output: z.object({ name: z.string() }),
  handle: (input, caller) => remove(caller, 'character', input.name),
});

export const listPlaces = defineOperation({
  summary: 'The places that the workspace keeps across films.',
  role: 'viewer',
  route: 'GET /places',
  input: noInput,
  output: z.array(placeView),
  handle: async (_, caller) => (await listOf(caller, 'place')).map(asPlace),
});

export const putPlace = defineOperation({
  summary: 'Keep a place, or change the parts that are given. Any scene that is set there uses it.',
  role: 'editor',
  route: 'PUT /places/{name}',
  input: entryInput.extend({ ambience: shortText.nullish().describe('What is heard there. Null clears it') }),
  output: placeView,
  handle: async (changes, caller) => asPlace(await save(caller, { ...changes, kind: 'place' })),
});

export const deletePlace = defineOperation({
  summary: 'Stop keeping a place. Films that were already planned keep it.',
  role: 'editor',
  route: 'DELETE /places/{name}',
  input: z.strictObject({ name }),
  output: z.object({ name: z.string() }),
  handle: (input, caller) => remove(caller, 'place', input.name),
});
