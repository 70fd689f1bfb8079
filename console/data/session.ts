import { createContext, use } from 'react';
import type { OutputOf } from '../../client/http.ts';
import { isAtLeast, type Role } from '../../domain/workspaces/access.ts';

export const Session = createContext<OutputOf<'getMe'>>({ workspace: '', name: '', role: 'viewer', temporalUi: null });

export const useMe = () => use(Session);

/** The server decides. This only keeps people from pressing what would be refused. */
export const useMay = (role: Role = 'viewer'): boolean => isAtLeast(useMe().role, role);
