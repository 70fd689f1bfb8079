import { navigate } from 'wouter/use-browser-location';
import type { OutputOf } from '../../client/http.ts';
import { projectPath } from '../data/paths.ts';

export type Conversation = OutputOf<'getConversation'>;
export type Turn = Conversation['turns'][number];

export const openConversation = ({ id, project }: Pick<Conversation, 'id' | 'project'>) =>
  navigate(projectPath(project, { conversation: id }));
