import { LayoutGrid } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { call, Problem } from '../../client/http.ts';
import { count } from '../../domain/words.ts';
import { openRun, projectPath } from '../data/paths.ts';
import { useRead, WATCH_MS } from '../data/read.ts';
import type { Film, Run } from '../data/types.ts';
import { Thumbnail } from '../library/thumbnail.tsx';
import { Action } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { duration, label } from '../ui/format.ts';
import { Grid } from '../ui/grid.tsx';
import { Section } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Status } from '../ui/status.tsx';
import { creditsOf, ShotDetails, sequelOf } from './shot.tsx';

function Shots({ film }: { film: Film }) {
  const { board, shots, tier, project } = film;
  const [open, setOpen] = useState<number>();
  const opened = shots.find(({ number }) => number === open);
  const about = [
    `${label(tier)} tier`,
    `${shots.filter(({ status }) => status === 'made').length} of ${count(shots.length, 'shot')} made`,
    duration(board.shots.reduce((total, { seconds }) => total + seconds, 0)),
    `${count(
      shots.reduce((total, shot) => total + creditsOf(shot), 0),
      'credit',
    )} on shots`,
  ].join(' · ');
  const actions = project && (
    <>
      <Link className="button" href={projectPath(project)}>
        Open the project
      </Link>
      {tier !== 'video' && (
        <Action
          needs="editor"
          act={async () => openRun(await call('startRun', sequelOf(film, 'Move the film up a tier', 'film.upgrade')))}
        >
          Move up a tier
        </Action>
      )}
    </>
  );
  return (
    <Section title={board.title} about={about} action={actions}>
      <Grid name="Shots" cells={shots} caption={92} keyOf={({ number }) => number}>
        {(shot) => {
          const planned = board.shots[shot.number - 1];
          const score = shot.takes.findLast((take) => take.kept && take.score !== null)?.score;
          const takes = Math.max(0, ...shot.takes.map(({ take }) => take));
          const facts = [
            duration(planned?.seconds ?? 0),
            takes > 1 && count(takes, 'take'),
            score != null && `score ${score}`,
            count(creditsOf(shot), 'credit'),
          ];
          return (
            <button type="button" className="tile" data-row onClick={() => setOpen(shot.number)}>
              <Thumbnail asset={shot.asset} />
              <span className="tile-text">
                <span className="row nowrap">
                  <Status of={shot.status} bare />
                  <strong>#{shot.number}</strong>
                  <small className="cut">{facts.filter(Boolean).join(' · ')}</small>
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
  const query = useRead(
    'getFilm',
    { run: run.id, step },
    { every: run.endedAt ? undefined : WATCH_MS, version: run.status, keep: true },
  );
  if (query.error instanceof Problem && query.error.status === 404) {
    return (
      <Empty icon={LayoutGrid} title="No board yet">
        A film’s shots appear here once the director has written them.
      </Empty>
    );
  }
  return <Loaded query={query}>{(film) => <Shots film={film} />}</Loaded>;
}
