import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { Refusal } from '../../domain/errors.ts';
import type { Fault } from '../../domain/runs/run.ts';
import { shortText } from '../../domain/runs/signals.ts';
import { quoted } from '../../domain/words.ts';
import type { Db } from '../../store/db.ts';
import * as ledger from '../../store/purchases/ledger.ts';
import { findPurchase, transitionPurchase } from '../../store/purchases/purchases.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { credits, creditsView, noInput, pageSize } from '../schemas.ts';
import { asRefusal, wakePaused } from '../workflows.ts';
import { audit, audited } from '../workspaces/audited.ts';

export const getCredits = defineOperation({
  summary: "The workspace's balance.",
  role: 'viewer',
  route: 'GET /credits',
  input: noInput,
  output: creditsView,
  handle: (_, { db, workspace }) => ledger.creditsOf(db, workspace),
});

export const getMonthlyUse = defineOperation({
  summary: 'The credits held and spent this UTC month, and the monthly cap.',
  role: 'viewer',
  route: 'GET /credits/month',
  input: noInput,
  output: ledger.monthlyUse,
  handle: (_, { db, workspace }) => ledger.monthlyUseOf(db, workspace),
});

export const grantCredits = defineOperation({
  summary: 'Add credits, and resume the runs that were paused for them. A grant with a key happens once.',
  role: 'operator',
  route: 'POST /credits/grants',
  keyedBy: 'key',
  input: z.strictObject({
    credits: credits.min(1, 'Expected at least 1'),
    key: z.string().min(1).max(200).optional(),
    note: shortText.optional(),
  }),
  output: creditsView,
  async handle({ note, ...grant }, caller) {
    await caller.db.transaction(async (tx) => {
      const isNew = await ledger.grant(tx, caller.workspace, { ...grant, note: note ?? `Granted by ${caller.actor}` });
      if (isNew) await audit(tx, caller, 'credits_granted', { credits: grant.credits, note });
    });
    const balance = await ledger.creditsOf(caller.db, caller.workspace);
    await wakePaused(caller);
    return balance;
  },
});

export const listLedger = defineOperation({
  summary: 'Ledger entries, newest first. `before` takes the id of the last entry seen.',
  role: 'viewer',
  route: 'GET /ledger',
  pagedBy: 'id',
  input: z.strictObject({ limit: pageSize, before: z.int().min(1).optional() }),
  output: z.array(ledger.ledgerEntry),
  handle: ({ limit, before }, { db, workspace }) => ledger.ledgerEntriesOf(db, workspace, limit, before),
});

export const reconcileCredits = defineOperation({
  summary:
    "Set every unconfirmed charge against its provider's own records now, and refund those that were never billed.",
  role: 'operator',
  route: 'POST /credits/reconcile',
  input: noInput,
  output: z.object({ billed: z.int(), refunded: z.int(), unclear: z.int() }),
  async handle(_, { temporal, taskQueue }) {
    const workflowId = `reconcile-${randomUUID()}`;
    return (await temporal()).workflow.execute('reconcileCharges', { taskQueue, workflowId }).catch(asRefusal());
  },
});

export const refundPurchase = defineOperation({
  summary: "Refund an unconfirmed charge. It is charged again if the provider's records come to show it.",
  role: 'operator',
  route: 'POST /purchases/{purchase}/refund',
  input: z.strictObject({ purchase: shortText, reason: shortText }),
  output: creditsView,
  async handle({ purchase: id, reason: note }, caller) {
    const { db, workspace, actor: by } = caller;
    const purchase = await findPurchase(db, workspace, id);
    if (!purchase) throw new Refusal('not_found', `There is no purchase ${quoted(id)}.`);
    if (purchase.confirmed) throw new Refusal('refused', 'The provider billed it. To give credits, grant them.');
    // A job whose key is gone for good could otherwise never be closed.
    const isStranded = purchase.money === 'charged' && purchase.stalledOn === 'account';
    if (purchase.state !== 'unknown' && purchase.state !== 'settled' && !isStranded)
      throw new Refusal('refused', `It is ${purchase.state}, and only a charge whose job is over can be refunded.`);
    const fault: Fault = (purchase.state === 'settled' && purchase.fault) || {
      cause: 'transient',
      reason: 'It was refunded by hand.',
    };
    const refund = {
      state: purchase.state === 'unknown' ? 'unknown' : 'settled',
      money: 'refunded',
      fault,
      by,
      note,
    } as const;
    if (purchase.money === 'charged' && !(await transitionPurchase(db, purchase, refund)))
      throw new Refusal('conflict', 'The purchase has just changed. Look at it again.');
    await wakePaused(caller);
    return ledger.creditsOf(db, workspace);
  },
});

const brakeView = z.object({
  paused: z.boolean(),
  brakes: z.array(z.object({ scope: z.string(), by: z.string(), byOperator: z.boolean(), since: z.date() })),
});

async function viewBrakes({ db, workspace }: Caller) {
  const brakes = await ledger.brakesOn(db, workspace);
  return { paused: brakes.length > 0, brakes };
}

export const getBrake = defineOperation({
  summary: 'Whether new spending is paused, and by whom.',
  role: 'viewer',
  route: 'GET /brake',
  input: noInput,
  output: brakeView,
  handle: (_, caller) => viewBrakes(caller),
});

const defineBrakeOperation = (summary: string, role: 'admin' | 'operator', scopeOf: (caller: Caller) => string) =>
  defineOperation({
    summary,
    role,
    input: z.strictObject({ paused: z.boolean() }),
    output: brakeView,
    async handle({ paused }, caller) {
      const [scope, byOperator] = [scopeOf(caller), caller.role === 'operator'];
      const change = (tx: Db): Promise<unknown> =>
        paused ? ledger.pullBrake(tx, scope, caller.actor, byOperator) : ledger.releaseBrake(tx, scope, byOperator);
      await audited(caller, 'brake_set', change, { paused, scope });
      if (!paused) await wakePaused(caller);
      return viewBrakes(caller);
    },
  });

export const setBrake = defineBrakeOperation(
  'Pause or resume new spending in the workspace. Jobs already bought finish. An operator’s brake is theirs to release.',
  'admin',
  ({ workspace }) => workspace,
);

export const setInstallationBrake = defineBrakeOperation(
  'Pause or resume new spending in every workspace.',
  'operator',
  () => ledger.WHOLE_INSTALLATION,
);

export const verify = defineOperation({
  summary: 'Check the ledger, and replay every project from its commands.',
  role: 'operator',
  input: noInput,
  output: z.object({ ok: z.boolean(), problems: z.array(z.string()) }),
  async handle(_, { db }) {
    const { findProblems } = await import('../../store/verify.ts');
    const problems = await findProblems(db);
    return { ok: problems.length === 0, problems };
  },
});
