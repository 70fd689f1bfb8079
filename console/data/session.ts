import { createContext, use } from 'react';
import type { OutputOf } from '../../client/http.ts';
import { isAtLeast, type Role } from '../../domain/workspaces/access.ts';

const SIGNED_OUT: OutputOf<'getMe'> = { workspace: '', name: '', role: 'viewer', temporalUi: null };
export const SessionContext = createContext(SIGNED_OUT);

export const useSession = () => use(SessionContext);

/** Only for disabling controls. The server enforces roles. */
export const useHasRole = (role: Role = 'viewer'): boolean => isAtLeast(useSession().role, role);
