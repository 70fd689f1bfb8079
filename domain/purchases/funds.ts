import { count } from '../words.ts';

interface Funds {
  available: number;
  /** Null with no monthly cap. */
  monthLeft: number | null;
  /** The brake is on. */
  paused?: boolean;
}

export interface Obstacle {
  code: 'credits' | 'monthly_cap' | 'brake';
  text: string;
}

/** Why a plan with this worst case cannot be approved, if it cannot. */
export function shortfallOf(worstCase: number, { available, monthLeft }: Funds): Obstacle | undefined {
  const because = (room: string) => `The plan may spend ${count(worstCase, 'credit')}, and ${room}.`;
  if (worstCase > available)
    return { code: 'credits', text: because(`${available} ${available === 1 ? 'is' : 'are'} available`) };
  if (worstCase > (monthLeft ?? Infinity))
    return { code: 'monthly_cap', text: because(`the monthly cap leaves ${Math.max(0, monthLeft ?? 0)}`) };
}

const BRAKE: Obstacle = { code: 'brake', text: 'Spending is paused, so the plan would wait at its first purchase.' };

/** What a person should know of before approving. */
export const obstaclesTo = (worstCase: number, funds: Funds): Obstacle[] =>
  [shortfallOf(worstCase, funds) ?? [], funds.paused && worstCase > 0 ? BRAKE : []].flat();

/** A ledger entry's effect on the available credits. A charge is in brackets, since its hold had already taken them. */
export function signedAmount({ kind, credits }: { kind: string; credits: number }): string {
  const signed = (amount: number) => amount.toLocaleString('en', { signDisplay: 'exceptZero' });
  return kind === 'charge' ? `(${signed(-credits)})` : signed(kind === 'hold' ? -credits : credits);
}
