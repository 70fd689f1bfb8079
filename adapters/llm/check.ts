import type OpenAI from 'openai';
import { APIError } from 'openai';
import type { Env } from '../../config/env.ts';
import { count, quoted } from '../../domain/words.ts';
import type { Finding } from '../providers/provider.ts';
import { type LanguageModel, languageModel } from './ask.ts';
import { failureOf, saidBy } from './failures.ts';
import { openLookups } from './lookups.ts';
import { askForPlan } from './planner.ts';

/** OpenAI sends `shutdown_date`, which its package types only from version 7. */
type ListedModel = OpenAI.Model & { shutdown_date?: string | null };

const LISTING = { timeout: 20_000 };
/** About as many tokens as a long timeline, knowledge and a conversation add to a real prompt. */
const SAMPLE_CLIPS = 250;

function keyFinding(error: unknown, model: LanguageModel): Finding {
  const status = error instanceof APIError ? error.status : undefined;
  const said = saidBy(model.client, error);
  // A key that may not list models may still use them.
  if (status === 403) return { about: 'key', verdict: 'unknown', detail: `This key may not list models: ${said}.` };
  if (status === 404 || status === 405) {
    const detail = 'The server has no list of models. Check OPENAI_BASE_URL; it usually ends in /v1.';
    return { about: 'key', verdict: 'unknown', detail };
  }
  return { about: 'key', verdict: 'wrong', detail: failureOf(error, model).reason };
}

async function modelFinding(client: OpenAI, listed: ListedModel[], name: string, setting: string): Promise<Finding> {
  const finding = (verdict: Finding['verdict'], detail: string): Finding => ({
    about: 'model',
    model: name,
    verdict,
    detail,
  });
  const found: ListedModel | undefined =
    listed.find(({ id }) => id === name) ??
    // llama.cpp serves its one model under any name.
    (listed.length === 1 && listed[0]?.owned_by === 'llamacpp' ? listed[0] : undefined) ??
    // An alias is not listed, such as Ollama's names without their ":latest".
    (await client.models.retrieve(name, LISTING).catch(() => undefined));
  if (!found?.id) return finding('wrong', `The server has no model called ${quoted(name)}. Check ${setting}.`);

  const ends = found.shutdown_date?.slice(0, 10);
  if (!ends) return finding('ok', 'The server has it.');
  return Date.parse(ends) <= Date.now()
    ? finding('wrong', `It was retired on ${ends}. Set ${setting} to another.`)
    : finding('ok', `The server has it until ${ends}. Set ${setting} to another before then.`);
}

async function freeFindings(env: Env, model: LanguageModel): Promise<Finding[]> {
  let listed: ListedModel[];
  try {
    listed = (await model.client.models.list(LISTING)).data;
  } catch (error) {
    return [keyFinding(error, model)];
  }
  const critic = env.GREENLIGHT_CRITIC_MODEL;
  const models = [modelFinding(model.client, listed, model.name, 'GREENLIGHT_PLANNER_MODEL')];
  if (critic && critic !== 'off' && critic !== model.name)
    models.push(modelFinding(model.client, listed, critic, 'GREENLIGHT_CRITIC_MODEL'));
  const detail = env.OPENAI_API_KEY ? 'The server lists its models to this key.' : 'The server answers with no key.';
  return [{ about: 'key', verdict: 'ok', detail }, ...(await Promise.all(models))];
}

async function planFindings(model: LanguageModel): Promise<Finding[]> {
  const items = Array.from({ length: SAMPLE_CLIPS }, (_, index) => {
    const position = index + 1;
    return { position, id: `item_${position}`, kind: 'video', name: `take ${position}.mp4`, from: index, to: position };
  });
  const { failure, usage, concessions, tokensRead } = await askForPlan(model, {
    workspace: { timeline: { seconds: SAMPLE_CLIPS, tracks: [{ kind: 'video', items }] } },
    request: 'mute the first clip',
    toolbox: openLookups(async () => ({ lines: ['None.'] })).toolbox,
    check: ({ plans }) => (plans[0]?.steps.length ? [] : ['Give the steps of a plan']),
  });
  const finding = (about: Finding['about'], verdict: Finding['verdict'], detail: string): Finding => ({
    about,
    model: model.name,
    verdict,
    detail,
  });
  if (failure) return [finding(failure.kind === 'context' ? 'context' : 'plan', 'wrong', failure.reason)];

  const spent = `${count(usage.inputTokens + usage.outputTokens, 'token')} in ${count(usage.calls, 'call')}`;
  return [
    concessions.schema
      ? finding(
          'schema',
          'wrong',
          `The server refused the plan's schema, so it is not enforced: ${concessions.schema}.`,
        )
      : finding('schema', 'ok', "The server accepted the plan's schema."),
    tokensRead
      ? finding('context', 'ok', `The model read a prompt of ${count(tokensRead, 'token')} whole.`)
      : finding('context', 'unknown', 'The server does not count tokens, so a prompt that it cuts goes unnoticed.'),
    finding('plan', 'ok', `The model made a valid plan, for ${spent}.`),
  ];
}

/** Whether the planner's server is as we assume. Only `spend` costs anything: one plan of one step. */
export async function checkPlanner(env: Env, { spend = false } = {}): Promise<Finding[]> {
  const model = languageModel(env);
  if (!model) {
    const detail = 'No model is configured, so the offline planner plans. Set OPENAI_API_KEY or OPENAI_BASE_URL.';
    return [{ about: 'key', verdict: 'wrong', detail }];
  }
  const findings = await freeFindings(env, model);
  const isUsable = !findings.some((each) => each.verdict === 'wrong' && (each.model ?? model.name) === model.name);
  return spend && isUsable ? [...findings, ...(await planFindings(model))] : findings;
}
