import { z } from 'zod';
import { timesOf } from '../../domain/transcripts/documents.ts';
import { readTranscript, wordsIn } from '../../domain/transcripts/passages.ts';
import { defineOperation } from '../operation.ts';
import { handEdits } from '../schemas.ts';
import { aboutProject, findProject, revisionNumber } from './projects.ts';
import { replayOn } from './unsaved-edits.ts';

/** No space follows a word that is `joined`, as in Japanese. */
const word = z.object({ text: z.string(), start: z.number(), end: z.number(), joined: z.boolean().optional() });

export const previewTranscript = defineOperation({
  summary: 'What a revision says with any unsaved edits on top, as the words of each sentence. It starts no work.',
  role: 'viewer',
  input: aboutProject.extend({ revision: revisionNumber, edits: handEdits.optional() }),
  output: z.object({ sentences: z.array(z.array(word)), complete: z.boolean() }),
  async handle({ edits, ...input }, caller) {
    const project = await findProject(caller, input);
    const timeline = edits ? (await replayOn(caller, project, edits)).after : project.timeline;
    const { voices, missing } = await (await import('./speech.ts')).knownSpeech(caller, { ...project, timeline });
    const sentences = readTranscript(voices).map((sentence) =>
      wordsIn(sentence).map((each) => ({ text: each.text, ...timesOf(each), ...(each.joined && { joined: true }) })),
    );
    return { sentences, complete: missing.length === 0 };
  },
});
