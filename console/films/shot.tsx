import { useState } from 'react';
import { count } from '../../domain/words.ts';
import { write } from '../data/mutations.ts';
import { openRun } from '../data/paths.ts';
import type { Film } from '../data/types.ts';
import { AssetPreview } from '../library/preview.tsx';
import { Button } from '../ui/button.tsx';
import { DescriptionList } from '../ui/description-list.tsx';
import { Field } from '../ui/fields.tsx';
import { Form, type FormValues } from '../ui/form.tsx';
import { humanize, joinFacts } from '../ui/format.ts';
import { Tag } from '../ui/status.tsx';

type Shot = Film['shots'][number];

/** Plans a further run on the film's project. It waits for approval. */
export function planFollowUp({ id, project }: Film, request: string, tool: string, input = {}) {
  const steps = [{ tool, input: { film: id, ...input } }];
  return write('startRun', { request, project: project ?? undefined, mode: 'plan', steps });
}

export function ShotDetails({ film, shot }: { film: Film; shot: Shot }) {
  const planned = film.board.shots[shot.number - 1];
  const [viewed, view] = useState<string | null>();
  const asset = viewed ?? shot.asset;
  async function remake(values: FormValues) {
    const notes = values.optional('notes');
    // Revising the card plans from the request, so that has to say it all.
    const request = `Remake shot ${shot.number}${notes ? ` but «${notes}»` : ''}`;
    openRun(await planFollowUp(film, request, 'film.remake', { shot: shot.number, notes }));
  }
  return (
    <div className="shot">
      <div className="stack">
        {asset && <AssetPreview id={asset} />}
        <DescriptionList
          items={{
            Shows: planned?.prompt,
            Lines: planned?.lines.map(({ speaker, text }) => `${speaker}: ${text}`).join('\n'),
            Title: planned?.title,
            Camera: planned && humanize(planned.camera),
          }}
        />
      </div>
      <div className="stack">
        <ul className="list" aria-label="Takes">
          {shot.takes.map(({ part, take, kept, score, credits, notes, problems, asset: made }) => (
            <li key={`${part} ${take}`}>
              <div>
                <p>
                  {humanize(part)}, take {take} {kept && <Tag tone="good" text="Kept" />}
                </p>
                <small>
                  {joinFacts(count(credits, 'credit'), score !== null && `score ${score}`, notes, ...problems)}
                </small>
              </div>
              {made && (
                <Button disabled={made === asset} onClick={() => view(made)}>
                  View
                </Button>
              )}
            </li>
          ))}
        </ul>
        {film.project && shot.status === 'made' && (
          <Form submit="Price a remake" needs="editor" action={remake}>
            <Field
              label="What should be different?"
              name="notes"
              maxLength={500}
              help="Optional. You approve the price before anything is bought."
            />
          </Form>
        )}
      </div>
    </div>
  );
}
