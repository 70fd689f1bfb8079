import { createContext, use } from 'react';
import type { OutputOf } from '../../client/http.ts';
import { isAtLeast, type Role } from '../../domain/workspaces/access.ts';

export const SessionContext = createContext<OutputOf<'getMe'>>({
  workspace: '',
  name: '',
  role: 'viewer',
  temporalUi: null,
});

export const useSession = () => use(SessionContext);

/** The server decides. This only keeps people from pressing what would be refused. */
export const useHasRole = (role: Role = 'viewer'): boolean => isAtLeast(useSession().role, role);
