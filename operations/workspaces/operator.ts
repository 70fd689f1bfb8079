import { Refusal } from '../../domain/errors.ts';
import { DEFAULT_WORKSPACE } from '../../store/workspaces/workspaces.ts';
import type { Caller } from '../operation.ts';

/** Other workspaces may be customers'. Their admins get no say over the operator's network, or the operator's money. */
export function requireHost({ role, workspace }: Caller, toDo: string): void {
  if (role === 'operator' || workspace === DEFAULT_WORKSPACE) return;
  throw new Refusal('forbidden', `Outside the default workspace, only an operator can ${toDo}.`);
}
