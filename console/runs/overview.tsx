import { Link } from 'wouter';
import { count } from '../../domain/words.ts';
import { projectPath, runPath, schedulePath } from '../data/paths.ts';
import { useApi } from '../data/queries.ts';
import type { Run } from '../data/types.ts';
import { DescriptionList } from '../ui/description-list.tsx';
import { dateTime, elapsed } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { RelativeTime } from '../ui/relative-time.tsx';
import { QueryView } from '../ui/states.tsx';
import { actorOf, describeEvent, isDecision } from './events.ts';
import { useRecord } from './record.ts';
import { RunBody } from './run-body.tsx';

const linkTo = (run: string | null | undefined, text: string) => run && <Link href={runPath(run)}>{text}</Link>;

export function Overview({ run }: { run: Run }) {
  const record = useRecord(run);
  const stopped = run.status === 'failed' || run.status === 'cancelled';
  const retry = useApi('listChildRuns', { run: run.id }, { enabled: stopped }).data?.find(
    ({ relation }) => relation === 'retry',
  );
  return (
    <div className="overview">
      <div className="stack">
        <h2 className="prose headline">{run.request}</h2>
        <RunBody run={run} />
      </div>
      <aside className="stack" aria-label="About this run">
        <DescriptionList
          items={{
            Project: <Link href={projectPath(run.project)}>{run.project}</Link>,
            Started: dateTime(run.createdAt),
            Took: run.endedAt && elapsed(run.createdAt, run.endedAt),
            Spent: count(run.spent, 'credit'),
            Held: run.held > 0 && count(run.held, 'credit'),
            'Part of': linkTo(run.parent, 'A batch'),
            'Retry of': linkTo(run.retryOf, 'An earlier run'),
            'Retried as': linkTo(retry?.id, 'A later run'),
            From: run.schedule && <Link href={schedulePath(run.schedule)}>A schedule</Link>,
            'Let through by': run.rule && <Link href="/settings/rules">A standing approval</Link>,
            Metadata: Object.keys(run.metadata).length > 0 && <code>{JSON.stringify(run.metadata)}</code>,
            Id: <code>{run.id}</code>,
          }}
        />
        <Section title="Decisions">
          <QueryView query={record}>
            {(events) => (
              <ol className="decisions" aria-label="Decisions">
                {events.filter(isDecision).map((event) => (
                  <li key={event.id}>
                    <small>
                      <strong>{actorOf(event) ?? 'Greenlight'}</strong> · <RelativeTime at={event.at} />
                    </small>
                    <p className="clamp">{describeEvent(event)}</p>
                  </li>
                ))}
              </ol>
            )}
          </QueryView>
        </Section>
      </aside>
    </div>
  );
}
