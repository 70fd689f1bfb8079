import { indexOfPart, kindOfPart, languageOfPart, type Piece } from '../../domain/films/progress.ts';
import { write } from '../data/mutations.ts';
import { openRun } from '../data/paths.ts';
import type { Film, Run } from '../data/types.ts';
import { PlayButton } from '../library/play-button.tsx';
import { AssetPreview } from '../library/preview.tsx';
import { DescriptionList } from '../ui/description-list.tsx';
import { Field, Select } from '../ui/fields.tsx';
import { Form, type FormValues } from '../ui/form.tsx';
import { humanize, joinFacts } from '../ui/format.ts';
import { Lines } from './lines.tsx';
import { factsOfTake, Redo, type Take, Takes } from './takes.tsx';

/** A shot's pictures, from the one that is seen back to those that it was made from. */
const PICTURES = { lipsync: 'Lip-sync', clip: 'Clip', still: 'First frame', end: 'End frame' };

/** Plans a further run on the film's project. It waits for approval. */
export function planFollowUp({ id, project }: Film, request: string, tool: string, input = {}) {
  const steps = [{ tool, input: { film: id, ...input } }];
  return write('startRun', { request, project: project ?? undefined, mode: 'plan', steps });
}

function Remake({ film, shot }: { film: Film; shot: number }) {
  async function remake(values: FormValues) {
    const notes = values.optional('notes');
    // Revising the card plans from the request, so that has to say it all.
    const request = `Remake shot ${shot}${notes ? ` but «${notes}»` : ''}`;
    openRun(await planFollowUp(film, request, 'film.remake', { shot, notes }));
  }
  return (
    <Form submit="Price a remake" needs="editor" action={remake}>
      <Field
        label="What should be different?"
        name="notes"
        maxLength={500}
        help="Optional. You approve the price before anything is bought."
      />
    </Form>
  );
}

/** Sound effects, lines in other languages, and recordings that were not used. */
const OtherSounds = ({ takes }: { takes: Take[] }) => (
  <ul className="list" aria-label="Other sounds">
    {takes.map((each) => {
      const part = each.part as Piece['part'];
      const kind = kindOfPart(part) === 'voice' ? 'Line' : 'Sound';
      const name = joinFacts(`${kind} ${indexOfPart(part) + 1}`, languageOfPart(part), `take ${each.take}`);
      return (
        <li key={name}>
          <div>
            <p>{name}</p>
            <small>{joinFacts(!each.kept && 'Not used', factsOfTake(each), ...each.problems)}</small>
          </div>
          {each.asset && <PlayButton asset={each.asset} name={name} />}
        </li>
      );
    })}
  </ul>
);

export function ShotDetails({ run, film, shot }: { run: Run; film: Film; shot: Film['shots'][number] }) {
  const { number, status, asset, takes } = shot;
  const planned = film.board.shots[number - 1];
  const subject = { run, film, shot: number };
  const pictures = Object.entries(PICTURES)
    .map(([part, title]) => ({ part, title, takes: takes.filter((take) => take.part === part) }))
    .filter((each) => each.takes.length > 0);
  const isBesideItsLine = ({ part, kept }: Take) =>
    kept && kindOfPart(part as Piece['part']) === 'voice' && !languageOfPart(part as Piece['part']);
  const sounds = takes.filter((take) => !(take.part in PICTURES) && !isBesideItsLine(take));
  const hasClip = takes.some(({ part, kept }) => part === 'clip' && kept);
  const canChange = status !== 'dropped' && Boolean(film.stop ?? film.project);
  const shown = pictures.map(({ part, ...each }) => {
    const isUnderClip = hasClip && (part === 'still' || part === 'end');
    return { isUnderClip, view: <Takes key={part} {...subject} {...each} settled={!canChange || isUnderClip} /> };
  });
  const parts = pictures
    .filter(({ part }) => part !== 'still')
    .map(({ part, title }) => [part, `The ${title.toLowerCase()}`]);
  return (
    <>
      {pictures.length === 0 && asset && <AssetPreview id={asset} />}
      {shown.map(({ isUnderClip, view }) => !isUnderClip && view)}
      <div className="shot">
        <div className="stack">
          <DescriptionList
            items={{
              Scene: planned?.scene,
              Shows: planned?.prompt,
              Motion: planned?.motion,
              Title: planned?.title,
              'On screen': planned?.onScreenText,
              Camera: planned && humanize(planned.camera),
            }}
          />
          {planned && planned.lines.length > 0 && <Lines lines={planned.lines} takes={takes} />}
          {sounds.length > 0 && <OtherSounds takes={sounds} />}
        </div>
        {film.project && status === 'made' && <Remake film={film} shot={number} />}
        {film.stop && canChange && pictures.length > 0 && (
          <Redo {...subject}>
            {parts.length > 0 && (
              <Select label="Redo" name="part" options={{ '': 'The whole shot', ...Object.fromEntries(parts) }} />
            )}
          </Redo>
        )}
      </div>
      {shown.map(({ isUnderClip, view }) => isUnderClip && view)}
    </>
  );
}
