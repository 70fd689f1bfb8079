import { Refusal } from '../errors.ts';
import type { PlanningContext } from '../planning/context.ts';
import { MOST_OPTIONS, type Question } from '../planning/references.ts';
import { quoted } from '../words.ts';
import { adviceOn } from './advice.ts';
import type { Reason } from './asides.ts';
import { type Ban, banOn, banOnChanging } from './bans.ts';
import { Clause, type Meaning } from './clause.ts';
import { Draft, targetOf } from './draft.ts';
import { requireOwnTarget, shareTargetBack, withEarlierTarget, withRemarkedTarget } from './ellipsis.ts';
import { type Call, Unclear } from './phrase.ts';
import { type Utterance, utterancesIn } from './sentences.ts';
import { Asking, answerOn, settle } from './settle.ts';
import { explains } from './statements.ts';
import { tokenise } from './tokens.ts';

const MOST_BLOCKERS = 5;

export interface Understanding {
  draft: Draft;
  /** Each clause, in words that stand on their own, with the steps that it became. */
  clauses: { words: string; continues: boolean; calls: Call[] }[];
  question?: Question;
  blockers: string[];
  notes: string[];
}

export function understandRequest(text: string, context: PlanningContext): Understanding {
  const draft = new Draft(context);
  const result: Understanding = { draft, clauses: [], blockers: [], notes: [] };
  const bans: Ban[] = [];
  const touched: { call: Call; words: string; ids?: string[] }[] = [];
  /** `at` is how many calls came before it. */
  const reasons: (Reason & { words: string; at: number; ids: string[] })[] = [];
  const most = context.workspace.settings.mostStepsPerPlan;

  function obey({ words, meaning, continues }: Extract<Utterance, { is: 'order' }>): Call[] {
    const { outcome, fixes } = meaning.outcome instanceof Unclear ? clarified(words, meaning.outcome, draft) : meaning;
    if (!Array.isArray(outcome)) throw outcome;
    result.notes.push(...fixes.map(([typed, meant]) => `Read ${quoted(typed)} as ${quoted(meant)}.`));
    requireProject(outcome, draft);
    return outcome.map((given) => {
      const reason = reasons.find(({ at }) => at === touched.length);
      const aimed = continues
        ? withEarlierTarget(given, words, draft)
        : withRemarkedTarget(given, words, reason, draft);
      if (continues) requireOwnTarget(aimed, words, draft);
      const call = settle(aimed, draft, words);
      if (continues) shareTargetBack(call, words, draft);
      const target = targetOf(call);
      const items = target ? draft.peek(target) : [];
      touched.push({ call, words, ids: items.length ? items.map(({ id }) => id) : undefined });
      draft.add(call, words);
      return call;
    });
  }

  for (const utterance of utterancesIn(text, () => draft.hearing())) {
    const { words } = utterance;
    try {
      if (utterance.is === 'unread') result.blockers.push(adviceOn(words));
      else if (utterance.is === 'aside') {
        const { reason } = utterance;
        const ids = reason?.about ? draft.peek(reason.about).map(({ id }) => id) : [];
        if (reason) reasons.push({ ...reason, words, at: touched.length, ids });
        draft.it = utterance.target ?? draft.it;
        result.notes.push(`Took ${quoted(words)} as a remark, not an instruction.`);
      } else if (utterance.is === 'ban') bans.push(...banOn(words, utterance.meaning, draft));
      else if (utterance.is === 'hands off' && utterance.target)
        bans.push(banOnChanging(words, utterance.target, draft));
      result.clauses.push({
        words,
        continues: utterance.is === 'order' && utterance.continues,
        calls: utterance.is === 'order' ? obey(utterance) : [],
      });
    } catch (error) {
      if (error instanceof Asking) result.question ??= error.question;
      else if (error instanceof Refusal) result.blockers.push(`${quoted(words)}: ${error.message}`);
      else throw error;
    }
    if (draft.steps.length > most)
      result.blockers.push(`The request has more than ${most} steps, the limit for one plan.`);
    if (draft.steps.length > most || result.blockers.length >= MOST_BLOCKERS) break;
  }

  for (const reason of result.question ? [] : reasons) {
    const beside = touched.slice(Math.max(0, reason.at - 1), reason.at + 1);
    const onItsItems = (ids: string[] = []) =>
      reason.tied ||
      /\bhear\b/.test(reason.said) ||
      reason.ids.length === 0 ||
      ids.some((id) => reason.ids.includes(id));
    const explained = beside.some(({ call, ids }) => explains(reason, call) && onItsItems(ids));
    if (!explained && result.blockers.length === 0) result.blockers.push(adviceOn(reason.words));
  }
  for (const ban of bans) {
    const breach = touched.find(
      ({ call, ids }) => ban.forbids(call) && (!ids || !ban.ids || ids.some((id) => ban.ids?.has(id))),
    );
    if (breach)
      result.blockers.push(
        `${quoted(breach.words)} may go against ${quoted(ban.words)}. Say it in one clause, with "except" or "without".`,
      );
    else result.notes.push(`No step goes against ${quoted(ban.words)}.`);
  }
  if (draft.steps.length === 0 && result.blockers.length === 0 && !result.question) {
    result.blockers.push(
      bans[0] ? `${quoted(bans[0].words)} asks for nothing to be done, so nothing will be.` : adviceOn(text),
    );
  }
  return result;
}

/** The clause with its answer worked in; or, if there is no answer yet, the question. */
function clarified(words: string, unclear: Unclear, draft: Draft): Meaning {
  const topic = `clause:${words}.`;
  const answer = answerOn(draft, topic, words);
  if (!answer) {
    const options = unclear.suggestions.slice(0, MOST_OPTIONS).map((value) => ({ label: value, value }));
    throw new Asking({ topic, text: `${quoted(words)}: ${unclear.message}`, options });
  }
  const said = (answer.value ?? answer.text).trim();
  const [only, more] = tokenise(said);
  const asText = `${words} ${unclear.quotedAfter} «${only?.quoted && !more ? only.word : said}»`;
  const plain = said.replace(/[.!]+$/, '');
  const wordings = unclear.quotedAfter
    ? [asText]
    : [`${words} ${plain}`, ...['by', 'to', 'at'].map((link) => `${words} ${link} ${plain}`), plain];
  const meaning = wordings
    .map((wording) => new Clause(wording, tokenise(wording), draft.hearing()).meaning())
    .find((each) => each && !(each.outcome instanceof Unclear));
  const example = unclear.suggestions[0] ? ` Try "${unclear.suggestions[0]}".` : '';
  if (!meaning) throw new Refusal('bad_input', `The answer ${quoted(said)} was not understood.${example}`);
  return meaning;
}

/** A film is a project of its own, so "make a trailer and add a title" would put the title on the wrong one. */
function requireProject(calls: Call[], { made }: Draft): void {
  if (made?.tool !== 'film.produce' || !made.loose) return;
  const usesFilm = ({ input }: Call) => JSON.stringify(input).includes(`"source":{"step":${made.step}}`);
  const stray = (call: Call) =>
    /^(timeline|motion|footage|export)\./.test(call.tool) && !targetOf(call) && !usesFilm(call);
  if (calls.some(stray))
    throw new Refusal('bad_input', 'The film is a project of its own. Ask for this in that project once it is made.');
}
