import { LayoutGrid } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { Problem } from '../../client/http.ts';
import { count } from '../../domain/words.ts';
import { openRun, projectPath } from '../data/paths.ts';
import { liveWhileOpen, useApi } from '../data/queries.ts';
import type { Film, Run } from '../data/types.ts';
import { Thumbnail } from '../library/thumbnail.tsx';
import { ActionButton } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { duration, humanize, joinFacts } from '../ui/format.ts';
import { Grid } from '../ui/grid.tsx';
import { Section } from '../ui/page.tsx';
import { EmptyState, QueryView } from '../ui/states.tsx';
import { Status } from '../ui/status.tsx';
import { planFollowUp, ShotDetails } from './shot.tsx';

function Shots({ film }: { film: Film }) {
  const { board, shots, tier, project } = film;
  const [open, setOpen] = useState<number>();
  const opened = shots.find(({ number }) => number === open);
  const tally = (wanted: string) => shots.filter(({ status }) => status === wanted).length;
  const about = joinFacts(
    `${humanize(tier)} tier`,
    `${tally('made')} of ${count(shots.length - tally('dropped'), 'shot')} made`,
    tally('dropped') > 0 && `${tally('dropped')} dropped`,
    duration(film.seconds),
    `${count(film.spent, 'credit')} spent`,
  );
  const upgrade = () => planFollowUp(film, 'Move the film up a tier', 'film.upgrade').then(openRun);
  const actions = project && (
    <>
      <Link className="button" href={projectPath(project)}>
        Open the project
      </Link>
      {tier !== 'video' && (
        <ActionButton needs="editor" action={upgrade}>
          Move up a tier
        </ActionButton>
      )}
    </>
  );
  return (
    <Section title={board.title} about={about} actions={actions}>
      <Grid name="Shots" cells={shots} caption={92} getKey={({ number }) => number}>
        {(shot) => {
          const planned = board.shots[shot.number - 1];
          const score = shot.takes.findLast((take) => take.kept && take.score !== null)?.score;
          const takes = Math.max(0, ...shot.takes.map(({ take }) => take));
          const facts = [
            shot.status === 'dropped' ? 'Dropped' : duration(planned?.seconds ?? 0),
            takes > 1 && count(takes, 'take'),
            score != null && `score ${score}`,
            count(shot.spent, 'credit'),
          ];
          return (
            <button type="button" className="tile flex-column" data-row onClick={() => setOpen(shot.number)}>
              <Thumbnail asset={shot.asset} />
              <span className="tile-text flex-column">
                <span className="row nowrap">
                  <Status status={shot.status} iconOnly />
                  <strong>#{shot.number}</strong>
                  <small className="truncate">{joinFacts(...facts)}</small>
                </span>
                <span className="clamp">{planned?.prompt}</span>
              </span>
            </button>
          );
        }}
      </Grid>
      {opened && (
        <Dialog title={`Shot ${opened.number}`} wide onClose={() => setOpen(undefined)}>
          <ShotDetails film={film} shot={opened} />
        </Dialog>
      )}
    </Section>
  );
}

export function Board({ run, step }: { run: Run; step?: number }) {
  const query = useApi('getFilm', { run: run.id, step }, liveWhileOpen(run));
  if (query.error instanceof Problem && query.error.status === 404) {
    return (
      <EmptyState icon={LayoutGrid} title={run.endedAt ? 'No board' : 'No board yet'}>
        {run.endedAt
          ? 'The run ended before the director had written one.'
          : 'A film’s shots appear here once the director has written them.'}
      </EmptyState>
    );
  }
  return <QueryView query={query}>{(film) => <Shots film={film} />}</QueryView>;
}
