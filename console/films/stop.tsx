import { ArrowRight } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { count } from '../../domain/words.ts';
import { write } from '../data/mutations.ts';
import { runPath } from '../data/paths.ts';
import { liveWhileOpen, useApi } from '../data/queries.ts';
import type { Film, Run } from '../data/types.ts';
import { AssetPreview } from '../library/preview.tsx';
import { Question } from '../runs/question.tsx';
import { ActionButton } from '../ui/button.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Notice } from '../ui/notice.tsx';
import { Loading } from '../ui/states.tsx';
import { Status } from '../ui/status.tsx';
import { Details } from './details.tsx';
import { type Opened, References, ShotTile } from './tiles.tsx';

type Stop = NonNullable<Film['stop']> & { rest: number; spare: number };

const STAGES: Record<Stop['stage'], { name: string; lookFor: string }> = {
  cast: {
    name: 'cast',
    lookFor: 'Every shot is drawn from the references. Check faces, clothes and places, and open one to change it.',
  },
  keyframes: {
    name: 'keyframes',
    lookFor: 'Each shot starts on its picture. Check the framing and who is in it, and open one to change it.',
  },
  scene: {
    name: 'first scene',
    lookFor:
      'The rest is made the same way. Check the movement, the voices and the music, and open a shot to change it.',
  },
};

const MAX_SHOTS_SHOWN = 12;

interface StopProps {
  run: Run;
  film: Film;
  stop: Stop;
  /** Undefined above the board, which shows the pictures itself. */
  onOpen?(opened: Opened): void;
}

function Pictures({ run, film, stop, onOpen }: Required<StopProps>) {
  if (stop.stage === 'cast') return <References film={film} onOpen={onOpen} />;
  const shots = film.shots.filter(({ status }) => (stop.stage === 'scene' ? status === 'made' : status !== 'dropped'));
  return (
    <>
      <ul className="tiles" aria-label="Shots to review">
        {shots.slice(0, MAX_SHOTS_SHOWN).map((shot) => (
          <li key={shot.number}>
            <ShotTile film={film} shot={shot} onOpen={onOpen} />
          </li>
        ))}
      </ul>
      {shots.length > MAX_SHOTS_SHOWN && (
        <Link href={`${runPath(run.id)}/film`}>See all {shots.length} on the board</Link>
      )}
    </>
  );
}

function StopCard({ run, film, stop, onOpen }: StopProps) {
  const { stage, preview, remark, rest, spare } = stop;
  // A film with no reference stills passes that stop by itself.
  const stops = film.stops.filter((each) => each.stage !== 'cast' || film.references.length > 0);
  const next = stops.find((each) => !each.passed && each.stage !== stage);
  return (
    <section className="card plan stop stack" aria-label="Review">
      <div className="space-between wrap">
        <h2 className="plan-summary">Review the {STAGES[stage].name}</h2>
        {stops.length > 1 && (
          <ol className="row stops" aria-label="Stops">
            {stops.map(({ stage: each, passed }) => (
              <li key={each} className="row nowrap" aria-current={each === stage ? 'step' : undefined}>
                <Status status={each === stage ? 'paused' : passed ? 'done' : 'pending'} iconOnly />
                <span>{STAGES[each].name}</span>
              </li>
            ))}
          </ol>
        )}
      </div>
      <p className="muted">{STAGES[stage].lookFor}</p>
      {remark && <Notice tone="warn">{remark}</Notice>}
      {stage === 'scene' && preview && <AssetPreview id={preview} />}
      {onOpen && <Pictures run={run} film={film} stop={stop} onOpen={onOpen} />}
      <p className="cost">
        <strong>{rest > 0 ? `Up to ${count(rest, 'credit')} for the rest` : 'Nothing is left to buy'}</strong>
        <small>{count(film.spent, 'credit')} spent</small>
        <small>{count(spare, 'credit')} approved for retakes</small>
      </p>
      <div className="decision row">
        <ActionButton
          key={stage}
          tone="primary"
          icon={ArrowRight}
          needs="editor"
          action={() => write('continueFilm', { run: run.id, step: film.step, stage })}
        >
          {next ? `Go on to the ${STAGES[next.stage].name}` : 'Finish the film'}
        </ActionButton>
        <FormButton
          button={{ children: 'Stop here…' }}
          title="Stop the film here?"
          submit="Stop the film"
          needs="editor"
          action={() => write('cancelRun', { run: run.id })}
        >
          <p>Nothing more is bought. Continue brings it back to this review, with all that it has.</p>
        </FormButton>
      </div>
    </section>
  );
}

/** A run's open question, which is shown as a review if it is a film's stop. */
export function QuestionOrStop({ run, aboveBoard }: { run: Run; aboveBoard?: boolean }) {
  const { question } = run;
  // It is kept here, since the question comes and goes with each change to a take.
  const [opened, setOpened] = useState<{ step: number; what: Opened }>();
  const step = opened?.step ?? question?.stop?.step;
  const options = { ...liveWhileOpen(run), version: question?.id, enabled: Boolean(step) };
  const { data: film, error } = useApi('getFilm', { run: run.id, step }, options);
  function card() {
    if (!question) return null;
    // A batch asks its rows' questions, and has no film of its own.
    if (!question.stop || (error && !film)) return <Question key={question.id} run={run.id} question={question} />;
    if (film?.stop?.question !== question.id) return <Loading />;
    const onOpen = aboveBoard ? undefined : (what: Opened) => setOpened({ step: film.step, what });
    return <StopCard run={run} film={film} stop={{ ...film.stop, ...question.stop }} onOpen={onOpen} />;
  }
  return (
    <>
      {card()}
      {film && opened && <Details run={run} film={film} opened={opened.what} onClose={() => setOpened(undefined)} />}
    </>
  );
}
