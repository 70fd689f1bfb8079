import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { Refusal } from '../../domain/errors.ts';
import { derivedId } from '../../domain/hash.ts';
import { hasEnded } from '../../domain/runs/run.ts';
import { personText, shortText } from '../../domain/runs/signals.ts';
import { durationOf, type Timeline } from '../../domain/timeline/timeline.ts';
import * as store from '../../store/conversations/conversations.ts';
import { headNamed, openProject, projectAt, saveRevision } from '../../store/projects/projects.ts';
import { getRun, remainingSteps } from '../../store/runs/runs.ts';
import { runStatus } from '../../store/schemas.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { createCopy } from '../projects/copy.ts';
import { aboutProject, restoring } from '../projects/projects.ts';
import { identifier, pageSize, positiveInt, projectName } from '../schemas.ts';

const aboutConversation = z.strictObject({ conversation: identifier });
const line = personText(300);
const handoff = z.object({ goal: z.string(), decisions: z.array(z.string()), left: z.array(z.string()) });

const conversationView = store.conversationHead.extend({
  handoff: handoff.nullable(),
  /** What a model wrote of the compacted turns. */
  summary: z.string().nullable(),
  turns: z.array(
    z.object({
      number: z.int(),
      run: z.string(),
      request: z.string(),
      /** What the person added: answers, notes on a card, and steering. */
      remarks: z.array(z.string()),
      status: runStatus,
      summary: z.string().nullable(),
      spent: z.int(),
      setAside: z.boolean(),
    }),
  ),
  /** How much of its share of the model's context it fills. */
  context: z.object({ tokens: z.int(), limit: z.int(), compactedTurns: z.int() }),
});

const ownConversation = ({ db, workspace }: Caller, id: string) => store.getConversation(db, workspace, id);
const memory = () => import('../../domain/conversations/memory.ts');

async function viewConversation(caller: Caller, id: string): Promise<z.output<typeof conversationView>> {
  const [conversation, turns] = [await ownConversation(caller, id), await store.turnsOf(caller.db, id)];
  const written = await store.latestSummary(caller.db, id);
  return {
    ...store.conversationHead.parse(conversation),
    handoff: conversation.handoff,
    summary: written?.text ?? null,
    turns: turns.map(({ steps: _steps, made: _made, ...turn }) => ({
      ...turn,
      remarks: turn.remarks.map(({ text }) => text),
    })),
    context: (await memory()).contextOf(turns, { ...conversation, summary: written }).gauge,
  };
}

type NewConversation = Pick<store.Conversation, 'projectId' | 'title'> & Partial<store.Conversation>;

async function create({ db, workspace }: Caller, fields: NewConversation) {
  const id = derivedId('conversation', randomUUID());
  await store.insertConversation(db, { ...fields, id, workspace });
  return id;
}

async function timelineAfter({ db }: Caller, conversation: string, turn: number): Promise<Timeline> {
  const state = await store.revisionAfterTurn(db, conversation, turn);
  if (!state) throw new Refusal('not_found', `The conversation has no turn ${turn}.`);
  return (await projectAt(db, state.project, state.revision)).timeline;
}

/** A film is saved as a project of its own, so it stands in for the empty one that it was asked for in. */
async function timelineToFork(caller: Caller, conversation: string, turn: number): Promise<Timeline> {
  const timeline = await timelineAfter(caller, conversation, turn);
  const film = durationOf(timeline) === 0 && (await store.filmAfterTurn(caller.db, conversation, turn));
  return film ? (await projectAt(caller.db, film.project, film.revision)).timeline : timeline;
}

export const startConversation = defineOperation({
  summary: 'Begin a new conversation on a project, which is created if it is new.',
  role: 'editor',
  route: 'POST /conversations',
  input: aboutProject.extend({ title: shortText.optional() }),
  output: conversationView,
  async handle({ project, title = '' }, caller) {
    const { id } = await openProject(caller.db, caller.workspace, project, caller.actor);
    return viewConversation(caller, await create(caller, { projectId: id, title }));
  },
});

export const listConversations = defineOperation({
  summary: 'Conversations, the most recently used first.',
  role: 'viewer',
  route: 'GET /conversations',
  input: z.strictObject({ project: projectName.optional(), limit: pageSize }),
  output: z.array(store.conversationHead),
  async handle({ project, limit }, caller) {
    const only = project === undefined ? undefined : (await headNamed(caller.db, caller.workspace, project)).id;
    const found = await store.findConversations(caller.db, caller.workspace, { project: only, limit });
    return found.map((each) => store.conversationHead.parse(each));
  },
});

export const getConversation = defineOperation({
  summary: 'A conversation, with its latest 2,000 turns and how full its context is.',
  role: 'viewer',
  route: 'GET /conversations/{conversation}',
  input: aboutConversation,
  output: conversationView,
  handle: ({ conversation }, caller) => viewConversation(caller, conversation),
});

export const forkConversation = defineOperation({
  summary: 'Go another way from a turn, on a copy of the project as that turn left it. The original is untouched.',
  role: 'editor',
  input: aboutConversation.extend({ turn: positiveInt.optional(), project: projectName.optional() }),
  output: conversationView,
  async handle(input, caller) {
    const { id, project, title, turns, handoff } = await ownConversation(caller, input.conversation);
    const turn = input.turn ?? turns;
    if (turn === 0)
      throw new Refusal('refused', 'The conversation has no turns to fork from. Copy its project instead.');
    const timeline = await timelineToFork(caller, id, turn);
    const name = input.project ?? `${project} fork`;
    const fork = await caller.db.transaction(async (tx) => {
      const copy = await createCopy({ ...caller, db: tx }, name, timeline, `Fork ${project} at turn ${turn}`);
      const forked = await create({ ...caller, db: tx }, { projectId: copy.id, title, handoff, forkedFrom: id });
      await store.shareTurns(tx, id, forked, turn);
      return forked;
    });
    return viewConversation(caller, fork);
  },
});

export const resetConversation = defineOperation({
  summary: 'Go back to a turn: its project is restored as a new revision, and later turns are set aside but kept.',
  role: 'editor',
  input: aboutConversation.extend({ turn: positiveInt }),
  output: conversationView,
  async handle({ conversation, turn }, caller) {
    const { id, projectId } = await ownConversation(caller, conversation);
    const open = (await store.turnsOf(caller.db, id)).find(
      ({ number, status, setAside }) => (number === turn || (number > turn && !setAside)) && !hasEnded(status),
    );
    if (open)
      throw new Refusal(
        'refused',
        `Turn ${open.number} has not ended. Cancel it first, with \`greenlight cancel ${open.run}\`.`,
      );
    const timeline = await timelineAfter(caller, id, turn);
    await caller.db.transaction(async (tx) => {
      await saveRevision(tx, await projectAt(tx, projectId), restoring(caller, timeline, `Reset to turn ${turn}`));
      await store.setAsideAfter(tx, id, turn);
    });
    return viewConversation(caller, id);
  },
});

export const handOffConversation = defineOperation({
  summary:
    'Carry on in a new conversation, from a note of the goal, the decisions and what is left. Parts not given are worked out.',
  role: 'editor',
  input: aboutConversation.extend({
    goal: line.optional(),
    decisions: z.array(line).max(12).optional(),
    left: z.array(line).max(12).optional(),
  }),
  output: conversationView,
  async handle({ conversation, ...given }, caller) {
    const from = await ownConversation(caller, conversation);
    const turns = (await store.turnsOf(caller.db, from.id)).filter(({ setAside }) => !setAside);
    const last = turns.at(-1);
    const undone = last && last.status !== 'denied' ? remainingSteps(await getRun(caller.db, last.run)) : [];
    const inBrief = (lines: string[]) => lines.map((each) => each.slice(0, 300).toWellFormed());
    const note = {
      goal: given.goal ?? from.handoff?.goal ?? inBrief([turns[0]?.request ?? from.title]).join(),
      decisions:
        given.decisions ??
        inBrief([...(from.handoff?.decisions ?? []), ...turns.flatMap((await memory()).decisionsIn)].slice(-12)),
      left: given.left ?? inBrief(undone.slice(0, 12).map(({ effect }) => effect.change)),
    };
    const next = await create(caller, {
      projectId: from.projectId,
      title: from.title,
      handoff: note,
      forkedFrom: from.id,
    });
    return viewConversation(caller, next);
  },
});

export const compactConversation = defineOperation({
  summary:
    'Replace the turns so far with their decisions, and a summary that the next turn’s model writes. A full context does this by itself.',
  role: 'editor',
  input: aboutConversation,
  output: conversationView,
  async handle({ conversation }, caller) {
    await store.compactConversation(caller.db, (await ownConversation(caller, conversation)).id);
    return viewConversation(caller, conversation);
  },
});

export const searchConversations = defineOperation({
  summary: "Turns of the workspace's conversations that match some words, the closest first.",
  role: 'viewer',
  input: z.strictObject({ words: personText(1000).min(1), limit: pageSize }),
  output: z.array(store.foundTurn),
  handle: ({ words, limit }, { db, workspace }) => store.searchTurns(db, workspace, words, limit),
});
