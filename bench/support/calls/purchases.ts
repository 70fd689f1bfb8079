import { fresh, made } from './inputs.ts';

export const needs = ['paidRuns'];

export const pages = () => ({ spend: ['/spend'], providers: ['/settings/providers'] });

export function calls({ greenlight: user, db, finished, purchases }) {
  const aKey = () => ({ provider: 'fal', key: fresh() });
  async function unconfirmed() {
    const { run } = await finished({ steps: purchases.slice(0, 1) });
    const { id } = await db.one`update purchases set confirmed = false where run_id = ${run} returning id`;
    return { purchase: id, reason: 'Not on the bill' };
  }

  return {
    getCredits: [{}, () => ['credits']],
    grantCredits: [{ credits: 1 }, () => ['credits', 'grant', '1']],
    listLedger: [{}, () => ['credits', 'ledger']],
    getBrake: [{}],
    setBrake: [{ paused: false }, () => ['spend', 'resume']],
    setInstallationBrake: [{ paused: false }],
    checkProvider: [{ provider: 'draft' }, () => ['provider', 'check', 'draft']],
    checkPlanner: [{}],
    buyTrialJob: [{ model: 'draft/image', budget: 100 }],
    listVoices: [{ provider: 'instant' }, () => ['provider', 'voices', 'instant']],
    getReport: [{}, () => ['report']],
    getSpending: [{}, () => ['spending']],
    listAudit: [{}, () => ['audit']],
    verify: [{}, () => ['verify']],
    getMonthlyUse: [{}],
    reconcileCredits: [{}, () => ['credits', 'reconcile']],
    refundPurchase: [unconfirmed],
    listModels: [{}, () => ['models']],
    putModel: [
      { model: { id: 'instant/image', provider: 'instant', skill: 'image', price: { micros: 1, per: 'item' } } },
    ],
    preferModels: [{ models: ['instant/transcript'] }],
    // Nothing is bought between these, and the last leaves no key connected.
    connectProvider: [aKey],
    listProviders: [{}, () => ['provider']],
    limitProvider: [{ provider: 'fal', jobsAtOnce: 2 }, () => ['provider', 'limit', 'fal', '--jobs', '2']],
    disconnectProvider: [
      made(
        () => user.connectProvider(aKey()),
        () => ({ provider: 'fal' }),
      ),
    ],
  };
}
