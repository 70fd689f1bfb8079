import { z } from 'zod';
import { candidatesFor } from '../../domain/conversations/suggestions.ts';
import { assetIdsOf, isMedia, mainItems } from '../../domain/timeline/timeline.ts';
import { toolsUsedIn } from '../../store/conversations/conversations.ts';
import { hasTranscript } from '../../store/projects/assets.ts';
import { defineOperation } from '../operation.ts';
import { aboutProject, findProject } from '../projects/projects.ts';

const MOST = 3;

export const suggestRequests = defineOperation({
  summary: "Up to three requests that suit a project's timeline and its last run. Each has been planned and rehearsed.",
  role: 'viewer',
  input: aboutProject,
  output: z.array(z.string()),
  async handle(input, caller) {
    const project = await findProject(caller, input);
    const { timeline } = project;
    const [{ openRehearsal }, used, transcribed] = await Promise.all([
      import('./offline-rehearsal.ts'),
      toolsUsedIn(caller.db, project.id),
      hasTranscript(caller.db, assetIdsOf(timeline)),
    ]);
    const { state, accepts } = await openRehearsal(caller, project);
    const hasSound = mainItems(timeline).some(
      (clip) => isMedia(clip) && !clip.muted && state.assets.get(clip.asset)?.sound,
    );
    const requests = [];
    for (const request of candidatesFor({ timeline, used, hasSound, hasTranscript: transcribed }))
      if (requests.length < MOST && (await accepts(request))) requests.push(request);
    return requests;
  },
});
