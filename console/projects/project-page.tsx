import { Plus } from 'lucide-react';
import { useState } from 'react';
import { useSearchParams } from 'wouter';
import { AgentPanel } from '../agent/agent-panel.tsx';
import { isOutage } from '../data/cache.ts';
import { useRead } from '../data/read.ts';
import { Shelf } from '../library/shelf.tsx';
import { Button } from '../ui/button.tsx';
import { Page } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { Switch } from '../ui/switch.tsx';
import { useDraft } from './draft.ts';
import { Editor } from './editor.tsx';
import { add } from './edits.ts';
import { FocusProvider } from './focus.tsx';
import { History } from './history.tsx';
import { ProjectActions } from './project-actions.tsx';

/** Only a phone offers the timeline as a panel. A wider window always shows it, beside the agent. */
const PANELS = { agent: 'Agent', timeline: 'Timeline', library: 'Library', history: 'History' };
const UNDER: [string, string] = ['/projects', 'Projects'];
const HEAD_EVERY_MS = 1500;

function Workbench({ project, head }: { project: string; head: number }) {
  const draft = useDraft(project, head);
  const [panel, setPanel] = useState<keyof typeof PANELS>('agent');
  return (
    <Page
      title={project}
      under={UNDER}
      beside={<span className="tag">Revision {draft.revision}</span>}
      actions={<ProjectActions draft={draft} />}
    >
      <FocusProvider timeline={draft.query.data}>
        <div className="workbench" data-panel={panel}>
          <Editor draft={draft} />
          <aside className="panel" aria-label={PANELS[panel]}>
            <Switch name="Panel" of={PANELS} value={panel} onChange={setPanel} />
            {(panel === 'agent' || panel === 'timeline') && <AgentPanel draft={draft} />}
            {panel === 'history' && <History project={project} head={head} />}
            {panel === 'library' && (
              <div className="panel-scroll">
                <Shelf>
                  {({ id, name }) => (
                    <Button
                      icon={Plus}
                      needs="editor"
                      hint={`Add ${name} to the timeline`}
                      onClick={() => draft.edit(add(id))}
                    />
                  )}
                </Shelf>
              </div>
            )}
          </aside>
        </div>
      </FocusProvider>
    </Page>
  );
}

export function ProjectPage() {
  const project = useSearchParams()[0].get('name') ?? '';
  const query = useRead('getProjectHead', { project }, { every: HEAD_EVERY_MS });
  if (query.data && (!query.error || isOutage(query.error)))
    return <Workbench key={project} project={query.data.name} head={query.data.revision} />;
  return (
    <Page title={project || 'Project'} under={UNDER}>
      <Loaded query={query}>{() => null}</Loaded>
    </Page>
  );
}
