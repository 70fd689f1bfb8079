import { messageOf } from '../../../domain/errors.ts';
import type { Api, Reply } from '../api.ts';
import type { Connection } from '../definition.ts';
import type { Job, Progress, Provider, Submission, Ticket } from '../provider.ts';
import { check, listVoices } from './account.ts';
import { openGeminiApi, refusalIn, refusedIn } from './api.ts';
import { type Content, type Failure, failureIn, interactionIn, isUnderWay, microsOf, resultIn } from './interaction.ts';
import { inlinePictures } from './pictures.ts';
import { isBeingProcessed, saveResult } from './result.ts';
import { bodyOf, requestFor, wireOf } from './wire.ts';

const INTERACTIONS = '/v1beta/interactions';
/** A finished interaction may hold its result, of many megabytes. */
const POLL_MS = 120_000;

const pathOf = ({ id }: Ticket) => `${INTERACTIONS}/${encodeURIComponent(id)}`;

function submissionIn(api: Api, job: Job, reply: Reply): Submission | undefined {
  if (reply.status !== 200) return refusedIn(api, reply);
  const made = interactionIn(reply.body);
  const ticket = { id: made.id || `${job.purchaseId}-${job.attempt}` };
  // Gemini does not keep an interaction that failed while its request waited, so the ticket has to.
  const failure = failureIn(api, made, job.model);
  if (failure) return { outcome: 'accepted', ticket: { ...ticket, failure: JSON.stringify(failure) } };
  if (wireOf(job.model).background || isUnderWay(made)) return made.id ? { outcome: 'accepted', ticket } : undefined;
  return reply.bytes && made.status ? { outcome: 'finished', ticket, reply: reply.bytes } : undefined;
}

const GONE: Progress = {
  state: 'failed',
  fault: { cause: 'transient', reason: 'Gemini no longer has the job: it has expired.' },
  billed: 'maybe',
  notFound: true,
};

/** A job is never called queued. Google does not say that cancelling one is free, so it is better left to finish. */
async function poll(api: Api, { model }: Job, ticket: Ticket): Promise<Progress> {
  if (ticket.failure) return JSON.parse(ticket.failure) as Failure;
  const reply = await api.call(pathOf(ticket), { signal: AbortSignal.timeout(POLL_MS) });
  if (reply.status === 404) return GONE;
  // A job that was blocked may be reported as if this request had been.
  const refusal = refusalIn(api, reply);
  if (refusal?.cause === 'content_policy') return { state: 'failed', fault: refusal, billed: 'maybe' };
  const made = interactionIn(reply.body);
  if (reply.status !== 200 || !made.status) throw api.unexpected('report on a job', reply);

  const failure = failureIn(api, made, model);
  if (failure) return failure;
  const result = resultIn(made, model);
  if (isUnderWay(made) || !result || (await isBeingProcessed(api, result))) return { state: 'running' };
  return { state: 'done', result, micros: microsOf(made, model) };
}

/** Gemini's Interactions API. Google's own client is not used, because that sends a paid request again by itself. */
export function geminiClient(connection: Connection): Provider {
  const api = openGeminiApi(connection);
  return {
    // Speech is made while its request waits, so it has no webhook.
    untraceable: ['voice'],
    check: (models) => check(api, models),
    voices: () => listVoices(api),
    prepare: async (job) => requestFor(job),
    async submit(job, request, signal) {
      // The address holds a token, so a plain http one is only for a stand-in.
      const webhook = job.webhookUrl?.startsWith('https:') || api.trustedOrigin ? job.webhookUrl : undefined;
      let body: unknown;
      try {
        body = bodyOf(request, await inlinePictures(job), webhook);
      } catch (error) {
        const reason = `A picture could not be made ready for Gemini: ${api.clean(messageOf(error))}`;
        return { outcome: 'refused', fault: { cause: 'parameters', reason } };
      }
      return api.submit(INTERACTIONS, { body, signal }, (reply) => submissionIn(api, job, reply));
    },
    async find() {
      throw new Error('Gemini does not list its jobs.');
    },
    poll: (job, ticket) => poll(api, job, ticket),
    fetch: async (_job, result, folder, signal) => ({ path: await saveResult(api, result as Content, folder, signal) }),
    async unpack({ model }, reply, _ticket, folder) {
      const made = interactionIn(JSON.parse(`${reply}`));
      return { path: await saveResult(api, resultIn(made, model), folder), micros: microsOf(made, model) };
    },
    async cancel(_job, ticket) {
      await api.call(`${pathOf(ticket)}/cancel`, { method: 'POST' });
      return 'too_late';
    },
  };
}
