import { Plus } from 'lucide-react';
import { useState } from 'react';
import { useSearchParams } from 'wouter';
import { AgentPanel } from '../conversations/agent-panel.tsx';
import { useApi } from '../data/queries.ts';
import { isOutage } from '../data/query-client.ts';
import { AssetPicker } from '../library/asset-picker.tsx';
import { TranscriptPanel } from '../transcripts/transcript-panel.tsx';
import { Button } from '../ui/button.tsx';
import { Page } from '../ui/page.tsx';
import { SegmentedControl } from '../ui/segmented-control.tsx';
import { QueryView } from '../ui/states.tsx';
import { Editor } from './editor.tsx';
import { EditorStateProvider } from './editor-state.tsx';
import { add } from './edits.ts';
import { History } from './history.tsx';
import { ProjectActions } from './project-actions.tsx';
import { useDraft } from './use-draft.ts';

/** Only a phone offers the timeline as a panel. A wider window always shows it, beside the agent. */
const PANELS = {
  agent: 'Agent',
  timeline: 'Timeline',
  transcript: 'Transcript',
  library: 'Library',
  history: 'History',
};
const PARENT: [string, string] = ['/projects', 'Projects'];

function ProjectView({ project, head }: { project: string; head: number }) {
  const draft = useDraft(project, head);
  const [panel, setPanel] = useState<keyof typeof PANELS>('agent');
  return (
    <Page
      title={project}
      parent={PARENT}
      badge={<span className="tag">Revision {draft.revision}</span>}
      actions={<ProjectActions draft={draft} />}
    >
      <EditorStateProvider timeline={draft.query.data}>
        <div className="workbench" data-panel={panel}>
          <Editor draft={draft} />
          <aside className="panel flex-column" aria-label={PANELS[panel]}>
            <SegmentedControl name="Panel" options={PANELS} value={panel} onChange={setPanel} />
            {(panel === 'agent' || panel === 'timeline') && <AgentPanel draft={draft} />}
            {panel === 'transcript' && <TranscriptPanel draft={draft} />}
            {panel === 'history' && <History project={project} head={head} />}
            {panel === 'library' && (
              <div className="panel-scroll">
                <AssetPicker>
                  {({ id, name }) => (
                    <Button
                      icon={Plus}
                      needs="editor"
                      label={`Add ${name} to the timeline`}
                      onClick={() => draft.edit(add(id))}
                    />
                  )}
                </AssetPicker>
              </div>
            )}
          </aside>
        </div>
      </EditorStateProvider>
    </Page>
  );
}

export function ProjectPage() {
  const project = useSearchParams()[0].get('name') ?? '';
  const query = useApi('getProjectHead', { project }, { live: true });
  if (query.data && (!query.error || isOutage(query.error)))
    return <ProjectView key={project} project={query.data.name} head={query.data.revision} />;
  return (
    <Page title={project || 'Project'} parent={PARENT}>
      <QueryView query={query}>{() => null}</QueryView>
    </Page>
  );
}
