import { Play } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { count } from '../../domain/words.ts';
import { useAction, write } from '../data/mutations.ts';
import { openRun } from '../data/paths.ts';
import { errorMessage } from '../data/query-client.ts';
import type { Film, Run } from '../data/types.ts';
import { AssetPreview } from '../library/preview.tsx';
import { Button, isRepeatClick } from '../ui/button.tsx';
import { Field } from '../ui/fields.tsx';
import { CloseDialogContext, Form, type FormValues } from '../ui/form.tsx';
import { joinFacts } from '../ui/format.ts';
import { Notice } from '../ui/notice.tsx';
import { Tag } from '../ui/status.tsx';

export type Take = Film['shots'][number]['takes'][number];

/** A shot or a reference of the film that a run is making. A reference is shot 0. */
export interface Subject {
  run: Run;
  film: Film;
  shot: number;
}

export const factsOfTake = ({ credits, score }: Take) =>
  joinFacts(score !== null && `Score ${score}`, credits > 0 && count(credits, 'credit'));

interface TakesProps extends Subject {
  title: string;
  /** All of one part. */
  takes: Take[];
  /** No other can be chosen now. */
  settled: boolean;
}

/** The takes of one picture or clip, side by side. */
export function Takes({ run, film, shot, title, takes, settled }: TakesProps) {
  const list = useRef<HTMLUListElement>(null);
  const choice = useAction(async ({ part, take }: Take) => {
    const next = await write('chooseTake', { run: run.id, step: film.step, shot, part, take });
    if (next.id !== run.id) openRun(next);
  });
  function playTogether() {
    for (const [index, video] of [...(list.current?.querySelectorAll('video') ?? [])].entries()) {
      Object.assign(video, { currentTime: 0, muted: index > 0 });
      video.play().catch(() => {});
    }
  }
  const clips = takes.filter(({ part, asset }) => asset && (part === 'clip' || part === 'lipsync'));
  return (
    <div className="stack takes">
      <div className="space-between">
        <h3>{title}</h3>
        {clips.length > 1 && (
          <Button icon={Play} onClick={playTogether}>
            Play together
          </Button>
        )}
      </div>
      <ul ref={list} aria-label={`${title}: takes`}>
        {takes.map((each) => {
          const { take, kept, asset, notes, problems } = each;
          return (
            <li key={take} className="flex-column" data-kept={kept}>
              {asset ? <AssetPreview id={asset} /> : <span className="thumbnail centered">Not delivered</span>}
              <p className="row">
                <strong>Take {take}</strong>
                {kept && <Tag tone="good" text="In the film" />}
                {problems.length > 0 && <Tag tone="bad" text="Unusable" />}
                <small>{factsOfTake(each)}</small>
              </p>
              {(notes || problems.length > 0) && <small>{joinFacts(...problems, notes)}</small>}
              {!kept && !settled && asset && problems.length === 0 && (
                <Button
                  needs="editor"
                  busy={choice.isPending}
                  onClick={(event) => isRepeatClick(event) || choice.mutate(each)}
                >
                  Use take {take}, free
                </Button>
              )}
            </li>
          );
        })}
      </ul>
      {choice.error && <Notice tone="bad">{errorMessage(choice.error)}</Notice>}
    </div>
  );
}

/** Buys another take at a stop. Its dialog stays open, so that the new take arrives beside the old. */
export function Redo({ run, film, shot, part, children }: Subject & { part?: string; children?: ReactNode }) {
  const redo = (values: FormValues) =>
    write('redoTake', {
      run: run.id,
      step: film.step,
      shot,
      part: part ?? values.optional('part'),
      notes: values.optional('notes'),
    });
  return (
    <CloseDialogContext value={undefined}>
      <Form submit="Buy another take" needs="editor" action={redo}>
        {children}
        <Field
          label="What should be different?"
          name="notes"
          maxLength={500}
          help={`Optional. It is bought at once, out of the ${count(run.question?.stop?.spare ?? 0, 'credit')} approved for retakes.`}
        />
      </Form>
    </CloseDialogContext>
  );
}
