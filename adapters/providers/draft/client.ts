import { Refusal } from '../../../domain/errors.ts';
import { hashOf } from '../../../domain/hash.ts';
import { timeScript } from '../../../domain/projects/transcript.ts';
import { whyUnspeakable } from '../../../domain/purchases/draft-models.ts';
import { measurePauses } from '../../ffmpeg/pauses.ts';
import type { MediaServices } from '../../media-services.ts';
import type { Delivery, Job, Provider, Ticket } from '../provider.ts';
import type { DraftContext } from './context.ts';
import { animateTitle, drawCard, pushIn, upscale, upscaledSize } from './pictures.ts';
import { composeMusic, speak } from './sounds.ts';

async function deliver(context: DraftContext & MediaServices, job: Job): Promise<Delivery> {
  const { files, purchaseId } = job;
  // As with a paid model, the same words bought again give another picture.
  const variant = Number.parseInt(hashOf(purchaseId).slice(0, 6), 16);
  const order = { ...job.order, hints: { variant, ...job.order.hints } };
  switch (order.skill) {
    case 'image':
      return { path: await drawCard(context, order, files) };
    case 'video':
      return { path: await pushIn(context, order, files) };
    case 'graphics':
      return { path: await animateTitle(context, order) };
    case 'upscale':
      return { path: await upscale(context, job) };
    case 'music':
      return { path: await composeMusic(context, order) };
    case 'voice': {
      const path = await speak(context, order);
      return {
        path,
        transcript: timeScript(order.prompt, await measurePauses(context.programs, path, context.signal)),
      };
    }
    default:
      throw new Refusal(
        'configuration',
        `No draft model makes ${order.skill}. \`greenlight models\` lists those that do.`,
      );
  }
}

const ticketFor = ({ purchaseId, attempt }: Job): Ticket => ({ id: `draft-${purchaseId}-${attempt}` });

/** Keeps no state. A job is nothing but its order, and the work is done in `fetch`, which is safe to repeat. */
export function draftClient(services: MediaServices): Provider {
  return {
    async prepare(job) {
      const { skill, prompt } = job.order;
      const problem = skill === 'voice' && whyUnspeakable(prompt);
      if (problem) throw new Refusal('configuration', problem);
      return skill === 'upscale' ? upscaledSize(job) : {};
    },
    submit: async (job) => ({ outcome: 'accepted', ticket: ticketFor(job) }),
    find: async (job) => [ticketFor(job)],
    poll: async () => ({ state: 'done', result: null }),
    fetch: (job, _result, folder, signal) => deliver({ ...services, folder, signal }, job),
    cancel: async () => 'dequeued',
  };
}
