import { writeFile } from 'node:fs/promises';
import { z } from 'zod';
import { extensionOf, replaceFile } from '../../adapters/files/out-file.ts';
import { refuse } from '../../domain/errors.ts';
import { toTicks } from '../../domain/time.ts';
import {
  TRANSCRIPT_FORMATS,
  type TranscriptFormat,
  timesOf,
  transcriptDocument,
  transcriptView,
} from '../../domain/transcripts/documents.ts';
import { inContext, readTranscript, textOf } from '../../domain/transcripts/passages.ts';
import { wordReference } from '../../domain/transcripts/reference.ts';
import { searchTranscript as search } from '../../domain/transcripts/search.ts';
import { quoted } from '../../domain/words.ts';
import { assetsEverIn } from '../../store/projects/projects.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { pageSize, projectView } from '../schemas.ts';
import { writableLocation } from './library.ts';
import { aboutProject, findProject, revisionNumber, toProjectView } from './projects.ts';

const aboutRevision = aboutProject.extend({ revision: revisionNumber.optional() });
const spoken = wordReference.shape.says;
const seconds = z.number().min(0).optional();
const timedText = z.object({ text: z.string(), start: z.number(), end: z.number() });
/** False while a recording has yet to be transcribed, or its words to be timed: `transcribeProject` does that. */
const complete = z.boolean();
const transcript = z.object({ text: z.string(), words: z.array(timedText), sentences: z.array(timedText), complete });

async function speechIn(caller: Caller, input: z.output<typeof aboutRevision>) {
  const project = await findProject(caller, input);
  const { voices, missing } = await (await import('./speech.ts')).knownSpeech(caller, project);
  return { project, voices, complete: missing.length === 0 };
}

export const getTranscript = defineOperation({
  summary: "What a project says as its timeline now plays, with each word's time. A range gives the sentences in it.",
  role: 'viewer',
  route: 'GET /projects/{project}/transcript',
  input: aboutRevision.extend({ fromSeconds: seconds, toSeconds: seconds }),
  output: transcript,
  async handle({ fromSeconds = 0, toSeconds = Infinity, ...input }, caller) {
    const { voices, complete } = await speechIn(caller, input);
    const range = { start: toTicks(fromSeconds), end: toTicks(toSeconds) };
    return { ...transcriptView(readTranscript(voices, range)), complete };
  },
});

export const transcribeProject = defineOperation({
  summary: 'Transcribe the recordings in a project that have no transcript, and time the words of subtitle files.',
  role: 'editor',
  route: 'POST /projects/{project}/transcript',
  input: aboutRevision,
  output: transcript,
  async handle(input, caller) {
    const { voices } = await (await import('./speech.ts')).completeSpeech(caller, await findProject(caller, input));
    return { ...transcriptView(readTranscript(voices)), complete: true };
  },
});

export const searchTranscript = defineOperation({
  summary: 'Where a project says some words. If it never does, `exact` is false, and the closest sentences are given.',
  role: 'viewer',
  route: 'GET /projects/{project}/transcript/places',
  input: aboutRevision.extend({ query: spoken, limit: pageSize }),
  output: z.object({
    exact: z.boolean(),
    total: z.int(),
    places: z.array(timedText.extend({ context: z.string() })),
    complete,
  }),
  async handle({ query, limit, ...input }, caller) {
    const { voices, complete } = await speechIn(caller, input);
    const { exact, places } = search(voices, query);
    const shown = places.slice(0, limit).map((place) => {
      return { text: textOf(place), ...timesOf(place), context: exact ? inContext(place) : textOf(place) };
    });
    return { exact, total: places.length, places: shown, complete };
  },
});

export const correctTranscript = defineOperation({
  summary:
    "Correct words in a project's transcript and captions, as one revision: everywhere, or at the `which`th place.",
  role: 'editor',
  route: 'POST /projects/{project}/transcript/corrections',
  input: aboutProject.extend({ says: spoken, text: spoken, which: z.int().optional() }),
  output: projectView,
  async handle({ project, says, text, which }, caller) {
    const [{ completeSpeech }, { applyManualEdits }] = await Promise.all([import('./speech.ts'), import('./edit.ts')]);
    await completeSpeech(caller, await findProject(caller, { project }));
    const step = { tool: 'transcript.correct', input: { words: { says, which: which ?? 'every' }, text } };
    return toProjectView(await applyManualEdits(caller, await findProject(caller, { project }), [step]));
  },
});

async function documentOf(caller: Caller, input: z.output<typeof aboutRevision>, format: TranscriptFormat) {
  const { project, voices, complete } = await speechIn(caller, input);
  const why = complete ? 'nothing is said in it' : 'it has not been transcribed';
  if (voices.length === 0) refuse(`${quoted(project.name)} has no transcript to write: ${why}.`);
  return transcriptDocument(project.timeline, voices, format);
}

export const formatTranscript = defineOperation({
  summary: "A project's transcript as the text of a file.",
  role: 'viewer',
  route: 'GET /projects/{project}/transcript/document',
  input: aboutRevision.extend({ format: z.enum(TRANSCRIPT_FORMATS) }),
  output: z.object({ content: z.string() }),
  handle: async ({ format, ...input }, caller) => ({ content: await documentOf(caller, input, format) }),
});

export const exportTranscript = defineOperation({
  summary: "Write a project's transcript to a .txt, .srt, .vtt or .json file.",
  role: 'viewer',
  local: true,
  input: aboutRevision.extend({ out: z.string().min(1) }),
  output: z.object({ path: z.string() }),
  async handle({ out, ...input }, caller) {
    const { id } = await findProject(caller, input);
    const path = await writableLocation(caller, out, await assetsEverIn(caller.db, id), TRANSCRIPT_FORMATS);
    const content = await documentOf(caller, input, extensionOf(out) as TranscriptFormat);
    await replaceFile(path, (temporary) => writeFile(temporary, content));
    return { path };
  },
});
