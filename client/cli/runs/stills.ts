import { messageOf } from '../../../domain/errors.ts';
import type { Greenlight, RunView } from '../../sdk.ts';
import { say, yellow } from '../output.ts';

/** A run whose waiting card says where its stills are. If they cannot be drawn, the card is still shown. */
export async function withStills(greenlight: Greenlight, run: RunView): Promise<RunView> {
  const { id, status, plan } = run;
  if (status !== 'awaiting_approval' || !plan?.stills.length) return run;
  try {
    return { ...run, plan: { ...plan, stills: await greenlight.getPlanStills({ run: id, planHash: plan.hash }) } };
  } catch (error) {
    say(`${yellow('Warning:')} The card's stills could not be drawn. ${messageOf(error)}`);
    return run;
  }
}
