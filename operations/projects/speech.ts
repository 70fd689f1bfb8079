import { hashOf } from '../../domain/hash.ts';
import { NotAnalysed } from '../../domain/planning/rehearsal-state.ts';
import { readingContext } from '../../domain/planning/tool-context.ts';
import type { AnalysisRequest } from '../../domain/projects/analysis.ts';
import { assetsOf, foreground, storedWords } from '../../domain/tools/footage/speech.ts';
import { speechOn, voicesOf } from '../../domain/tools/transcript/speech.ts';
import { withLoading } from '../../store/planning/rehearsal-state.ts';
import type { Project } from '../../store/projects/projects.ts';
import type { Caller } from '../operation.ts';
import { asRefusal } from '../workflows.ts';
import { loadEditingState } from './edit.ts';

/** What a revision is known to say, and the analyses that would complete it. */
export async function knownSpeech(caller: Caller, project: Project) {
  const { timeline } = project;
  const { editor, state } = await loadEditingState(caller, caller.workspace, project);
  const context = readingContext(state);
  return withLoading(caller, editor, state, () => {
    try {
      return { voices: speechOn(context).voices, missing: [] as AnalysisRequest[] };
    } catch (error) {
      if (!(error instanceof NotAnalysed)) throw error;
      const words = storedWords(assetsOf(foreground(timeline)), context);
      return { voices: voicesOf(timeline, (asset) => words.get(asset)), missing: error.requests };
    }
  });
}

/** Has a worker find what is missing. The same work, asked for twice at once, is done once. */
export async function completeSpeech(caller: Caller, project: Project) {
  for (;;) {
    const speech = await knownSpeech(caller, project);
    if (speech.missing.length === 0) return speech;
    const request = { workspace: caller.workspace, requests: speech.missing };
    await (await caller.temporal()).workflow
      .execute('analyseAssets', {
        taskQueue: caller.taskQueue,
        workflowId: `analyse-${hashOf(request).slice(0, 24)}`,
        workflowIdConflictPolicy: 'USE_EXISTING',
        args: [request],
      })
      .catch(asRefusal());
  }
}
