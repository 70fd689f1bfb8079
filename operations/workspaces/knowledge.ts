import { z } from 'zod';
import { Refusal, refuse } from '../../domain/errors.ts';
import { LIMITS } from '../../domain/limits.ts';
import { detectInjection } from '../../domain/planning/prompt-injection.ts';
import { cleanText, personText } from '../../domain/runs/signals.ts';
import { quoted } from '../../domain/words.ts';
import { requireTextFileName } from '../../domain/workspaces/document-name.ts';
import * as store from '../../store/workspaces/knowledge.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { cleanFileName } from '../projects/library.ts';
import { noInput, textEncoding } from '../schemas.ts';

const documentName = personText(LIMITS.nameCharacters).min(1);
const savedView = store.documentView.extend({ warning: z.string().nullable() });

function requireText(name: string, text: string): void {
  if (!text.replace(/^#{1,6}[^\S\n].*$/gm, '').trim()) refuse(`${quoted(name)} has no text.`);
}

async function save({ db, workspace }: Caller, name: string, text: string) {
  const suspicion = detectInjection(text);
  const saved = await store.saveDocument(db, workspace, name, text);
  return {
    ...saved,
    warning: suspicion ? `Part of ${quoted(name)} ${suspicion}, and will be left out of planning.` : null,
  };
}

export const putDocument = defineOperation({
  summary: 'Add a knowledge document in Markdown or plain text, or replace the one of that name.',
  role: 'editor',
  input: z.strictObject({ name: documentName, text: personText(LIMITS.documentBytes) }),
  output: savedView,
  async handle({ name, text }, caller) {
    requireText(name, text);
    return save(caller, name, text);
  },
});

/** Every file is read before any is saved, so one bad file adds nothing. */
export async function readDocuments(paths: string[], encoding?: string) {
  const { readText } = await import('../../adapters/files/text-file.ts');
  const documents: { name: string; text: string }[] = [];
  for (const path of paths) {
    const name = cleanFileName(path);
    requireTextFileName(name);
    if (documents.some((each) => each.name === name)) refuse(`Two of the files are called ${quoted(name)}.`);
    const text = cleanText(await readText(path, { name, encoding }));
    requireText(name, text);
    documents.push({ name, text });
  }
  return documents;
}

export const importDocuments = defineOperation({
  summary: 'Add Markdown or text files as knowledge documents, named for their files.',
  role: 'editor',
  local: true,
  input: z.strictObject({ paths: z.array(z.string().min(1)).min(1).max(LIMITS.filesPerRun), encoding: textEncoding }),
  output: z.array(savedView),
  async handle({ paths, encoding }, caller) {
    const saved = [];
    for (const { name, text } of await readDocuments(paths, encoding)) saved.push(await save(caller, name, text));
    return saved;
  },
});

export const listDocuments = defineOperation({
  summary: 'The knowledge documents, by name.',
  role: 'viewer',
  input: noInput,
  output: z.array(store.documentView),
  handle: (_, { db, workspace }) => store.listDocuments(db, workspace),
});

export const deleteDocument = defineOperation({
  summary: 'Delete a knowledge document.',
  role: 'editor',
  input: z.strictObject({ name: documentName }),
  output: z.object({ name: z.string() }),
  async handle({ name }, { db, workspace }) {
    if (await store.deleteDocument(db, workspace, name)) return { name };
    throw new Refusal('not_found', `There is no document ${quoted(name)}. \`greenlight knowledge\` lists them.`);
  },
});

export const searchKnowledge = defineOperation({
  summary: 'The passages that a request with these words would be planned with.',
  role: 'viewer',
  input: z.strictObject({ words: personText(LIMITS.requestCharacters).min(1) }),
  output: z.array(z.object({ document: z.string(), heading: z.string(), text: z.string() })),
  handle: ({ words }, { db, workspace }) => store.relevantPassages(db, workspace, words),
});
