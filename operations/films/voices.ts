import { z } from 'zod';
import { refuse } from '../../domain/errors.ts';
import { likelyVoice } from '../../domain/films/likely-voice.ts';
import { leadingModel } from '../../domain/purchases/choice.ts';
import { voicesOf } from '../../domain/purchases/voice-lists.ts';
import { castVoices } from '../../domain/purchases/voices.ts';
import { personText, shortText } from '../../domain/runs/signals.ts';
import { quoted } from '../../domain/words.ts';
import { keyOf } from '../../domain/workspaces/cast.ts';
import { catalogueFor } from '../../store/purchases/catalogue.ts';
import { castOf } from '../../store/workspaces/cast.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { startRun } from '../runs/start.ts';
import { runOptions, startInput } from '../runs/start-input.ts';
import { projectName, runView } from '../schemas.ts';

const model = shortText.optional().describe("A voice model's id. Default: the workspace's");

async function voiceModel(caller: Caller, id?: string) {
  return leadingModel(await catalogueFor(caller, caller.workspace), 'voice', [], id);
}

export const listFilmVoices = defineOperation({
  summary:
    "The voices that a film's speakers are cast from. `listVoices` gives those of your own account at a provider.",
  role: 'viewer',
  route: 'GET /voices',
  input: z.strictObject({ model }),
  output: z.object({
    model: z.string(),
    voices: z.array(z.object({ name: z.string(), id: z.string(), sounds: z.string() })),
  }),
  async handle(input, caller) {
    const chosen = await voiceModel(caller, input.model);
    return { model: chosen.id, voices: voicesOf(chosen).map(({ name, id, sounds }) => ({ name, id, sounds })) };
  },
});

const SAMPLE = 'Hello. This is how I sound when I read your script.';

export const previewVoice = defineOperation({
  summary: 'Start a run that buys one short line in a voice, with a card and a charge like any other purchase.',
  role: 'editor',
  route: 'POST /voices/previews',
  rate: 'plans',
  keyedBy: 'key',
  statusOf: () => 201,
  input: z.strictObject({
    voice: shortText.describe("A voice's name, a description, or the name of one of the cast"),
    text: personText(300).min(1).default(SAMPLE),
    model,
    project: projectName.optional().describe('The project that the run belongs to. Default: one of its own'),
    key: runOptions.shape.key,
  }),
  output: runView,
  async handle({ voice: wanted, text, model: id, project, key }, caller) {
    const chosen = await voiceModel(caller, id);
    const cast = await castOf(caller.db, caller.workspace);
    const member = cast.find(({ kind, name }) => kind === 'character' && keyOf(name) === keyOf(wanted));
    const [{ voice, unknown } = {}] = castVoices(chosen, [member ? (member.voice ?? likelyVoice(member)) : wanted]);
    if (!voice || unknown)
      refuse(`${chosen.id} has no voice like ${quoted(wanted)}. \`greenlight voices\` lists those that it has.`);
    const steps = [{ tool: 'generate.voice', input: { text, voice: voice.id, model: chosen.id } }];
    return startRun.handle(startInput.parse({ request: `Hear the voice ${voice.name}`, steps, project, key }), caller);
  },
});
