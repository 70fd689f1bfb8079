import type { RemoteActivities } from '../../activities/types.ts';
import { remote } from '../activities.ts';

/** A workflow, so that it runs on a worker, which has the model's key. */
export const writeTemplate: RemoteActivities['askModelForTemplate'] = (input) => remote.askModelForTemplate(input);
