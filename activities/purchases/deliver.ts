import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { probe } from '../../adapters/ffmpeg/probe.ts';
import { truncated } from '../../adapters/ffmpeg/report.ts';
import type { Delivery, Job, Progress } from '../../adapters/providers/provider.ts';
import { Refusal } from '../../domain/errors.ts';
import { derivedId } from '../../domain/hash.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { isDraft, toleranceOf } from '../../domain/purchases/models.ts';
import { expectedMedia } from '../../domain/purchases/order.ts';
import type { PurchaseTransition } from '../../domain/runs/events.ts';
import type { Fault } from '../../domain/runs/run.ts';
import { quoted } from '../../domain/words.ts';
import type { Db } from '../../store/db.ts';
import { saveAnalysis, saveAsset } from '../../store/projects/assets.ts';
import {
  blockModel,
  lockPurchaseIfUnchanged,
  type PurchaseIn,
  replyOf,
  transitionPurchase,
} from '../../store/purchases/purchases.ts';
import { finishSteps } from '../../store/runs/runs.ts';
import { transcribeScript } from '../projects/analysers.ts';
import { checkMedia, type ProbedFile } from '../render/check-media.ts';
import type { Services } from '../services.ts';
import { providerOf } from './clients.ts';
import { type Advanced, listedMicros, REREAD } from './job.ts';

type Done = Progress & { state: 'done' };

/** Fetches and checks a finished job, then stores its asset, its charge and its step's result as one write. */
export function deliver(
  services: Services,
  purchase: PurchaseIn<'submitted'>,
  job: Job,
  done: Done,
  signal: AbortSignal,
): Promise<Advanced> {
  const { db, storage } = services;
  const { order, model, credits } = purchase;
  return storage.withScratch(async (folder) => {
    const provider = await providerOf(services, purchase);
    const reply = purchase.hasReply && (await replyOf(db, purchase.id));
    if (reply === undefined) return REREAD;
    const delivery = await (reply && provider.unpack
      ? provider.unpack(job, reply, purchase.ticket, folder)
      : provider.fetch(job, done.result, folder, signal));
    const examined = await examine(services, job, delivery, folder);
    const { path, extension, ...facts } = examined;
    // A film's critic judges its own takes, and may still use a poor one.
    const flaw = purchase.path ? undefined : await flawIn(services, job, examined, signal);
    const asset: Asset = {
      ...facts,
      id: derivedId('asset', purchase.id),
      name: order.name,
      file: await storage.keep(path, extension),
      origin: { run: purchase.run, model: model.id, prompt: order.prompt, credits, draft: isDraft(model) },
    };
    const transcript =
      delivery.transcript ??
      (order.skill === 'voice' && !flaw ? await transcribeScript(services, asset, order.prompt, signal) : undefined);
    const spokenIn = (order.skill === 'transcript' && order.files[0]) || asset.id;
    const fault = flaw ? unusable(flaw) : undefined;
    const finishesStep = !(flaw || purchase.path || purchase.decision);
    const outcome = { number: purchase.step, status: 'done' as const, result: { asset: asset.id } };

    return db.transaction(async (tx, commit): Promise<Advanced> => {
      const [, locked] = await Promise.all([
        saveAsset(tx, purchase.workspace, asset),
        lockPurchaseIfUnchanged(tx, purchase),
      ]);
      if (!locked) return REREAD;
      // The charge locks the workspace's balance, which every other purchase needs, so all of this goes at once.
      await Promise.all([
        settle(tx, purchase, listedMicros(services, job), delivery.micros ?? done.micros, { asset: asset.id, fault }),
        transcript && saveAnalysis(tx, { asset: spokenIn, kind: 'transcript' }, transcript),
        finishesStep && finishSteps(tx, { id: purchase.run, chain: purchase.chain }, [outcome]),
        commit(),
      ]);
      return fault ? REREAD : { ...purchase, state: 'settled', money: 'charged', asset: asset.id, fault: null };
    });
  });
}

const unusable = (reason: string): Fault => ({
  cause: 'transient',
  reason: `It was billed, but cannot be used: ${reason}`,
});

/** A still was decoded when it was probed; anything that plays has to play through. */
async function flawIn(services: Services, { order }: Job, file: ProbedFile, signal: AbortSignal) {
  const { kind } = file;
  if (kind !== 'video' && kind !== 'audio') return undefined;
  const expected = {
    kind,
    sound: kind === 'audio' || order.skill === 'sfx' || undefined,
    moving: order.skill === 'video',
  };
  return (await checkMedia(services, file, expected, signal)).join(' ') || undefined;
}

/** The job was billed, and what it made is of no use. The books still show it as spent. */
export const settleUnusable = (
  services: Services,
  purchase: PurchaseIn<'submitted'>,
  job: Job,
  done: Done,
  { reason }: Fault,
) =>
  services.db.transaction(async (tx) => {
    await settle(tx, purchase, listedMicros(services, job), done.micros, { fault: unusable(reason) });
  });

function settle(
  tx: Db,
  purchase: PurchaseIn<'submitted'>,
  listed: number,
  billed: number | undefined,
  outcome: Pick<PurchaseTransition, 'asset' | 'fault'>,
) {
  const providerMicros = billed ?? listed;
  return Promise.all([
    providerMicros > listed * (1 + toleranceOf(purchase.model)) && blockModel(tx, purchase),
    transitionPurchase(tx, purchase, {
      state: 'settled',
      money: 'charged',
      confirmed: true,
      providerMicros,
      ...outcome,
    }),
  ]);
}

async function examine(
  services: Services,
  job: Job,
  { path, transcript }: Delivery,
  folder: string,
): Promise<ProbedFile & { extension: string }> {
  const expected = expectedMedia(
    job.order,
    job.files.map(({ asset }) => asset),
  );
  if (expected.kind === 'transcript' && transcript) {
    const words = join(folder, 'transcript.json');
    await writeFile(words, JSON.stringify(transcript));
    return { ...expected, path: words, extension: 'json' };
  }
  if (!path) throw new Refusal('bad_input', 'The provider sent no file.');
  const facts = await probe(services.programs, path, job.order.name);
  if (facts.cutOff) throw truncated(job.order.name);
  if (facts.kind !== expected.kind) {
    throw new Refusal('bad_input', `${quoted(job.order.name)} came as ${facts.kind}, not ${expected.kind}.`);
  }
  return { ...facts, path };
}
