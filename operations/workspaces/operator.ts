import { Refusal } from '../../domain/errors.ts';
import { DEFAULT_WORKSPACE } from '../../store/workspaces/workspaces.ts';
import type { Caller } from '../operation.ts';

/** Other workspaces may be customers'. Their admins must not reach the operator's network, or set its prices. */
export function requireOperatorOutsideDefault({ role, workspace }: Caller, toDo: string): void {
  if (role === 'operator' || workspace === DEFAULT_WORKSPACE) return;
  throw new Refusal('forbidden', `Outside the default workspace, only an operator can ${toDo}.`);
}
