import { LayoutGrid } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { Problem } from '../../client/http.ts';
import { count } from '../../domain/words.ts';
import { openRun, projectPath } from '../data/paths.ts';
import { liveWhileOpen, useApi } from '../data/queries.ts';
import type { Film, Run } from '../data/types.ts';
import { ActionButton } from '../ui/button.tsx';
import { duration, humanize, joinFacts } from '../ui/format.ts';
import { Grid } from '../ui/grid.tsx';
import { Section } from '../ui/page.tsx';
import { EmptyState, QueryView } from '../ui/states.tsx';
import { Details } from './details.tsx';
import { heightOfLines } from './lines.tsx';
import { planFollowUp } from './shot.tsx';
import { Speakers } from './speakers.tsx';
import { type Opened, References, ShotTile } from './tiles.tsx';

function Shots({ run, film }: { run: Run; film: Film }) {
  const { board, shots, tier, project } = film;
  const [opened, open] = useState<Opened>();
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
      <div className="stack">
        <Speakers film={film} />
        {film.references.length > 0 && <References film={film} onOpen={open} />}
        <Grid name="Shots" cells={shots} caption={92 + heightOfLines(board)} getKey={({ number }) => number}>
          {(shot) => <ShotTile film={film} shot={shot} onOpen={open} />}
        </Grid>
      </div>
      {opened && <Details run={run} film={film} opened={opened} onClose={() => open(undefined)} />}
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
  return <QueryView query={query}>{(film) => <Shots run={run} film={film} />}</QueryView>;
}
