import { Pencil, Scissors, VolumeX, X } from 'lucide-react';
import { useState } from 'react';
import { count } from '../../domain/words.ts';
import { useHasRole } from '../data/session.ts';
import type { Draft } from '../projects/use-draft.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Checkbox, Field } from '../ui/fields.tsx';
import { Form, type FormValues } from '../ui/form.tsx';
import { duration, joinFacts } from '../ui/format.ts';
import { referenceTo, type Span, sentenceOf, type Transcript, textOf, type Word } from './words.ts';

const MOST_READ_OUT = 30;

/** A correction keeps the punctuation around the words by itself. */
const withoutPunctuationAround = (text: string) => text.replace(/^[^\p{L}\p{M}\p{N}]+|[^\p{L}\p{M}\p{N}]+$/gu, '');

function Correction({ words, draft, onClose }: { words: Word[]; draft: Draft; onClose(): void }) {
  const says = withoutPunctuationAround(textOf(words));
  function correct(values: FormValues) {
    const reference = values.checked('everywhere') ? { says, which: 'every' } : referenceTo(words);
    return draft.rehearse({ tool: 'transcript.correct', input: { words: reference, text: values.text('text') } });
  }
  return (
    <Dialog title="Correct the words" onClose={onClose}>
      <Form submit="Correct" action={correct}>
        <Field
          label="They should read"
          name="text"
          dir="auto"
          required
          defaultValue={says}
          onFocus={({ target }) => target.select()}
          help="This changes the transcript and the captions, and not the sound."
        />
        <Checkbox name="everywhere">Wherever “{says}” is said</Checkbox>
      </Form>
    </Dialog>
  );
}

interface Options {
  transcript: Transcript;
  selected?: Span;
  draft: Draft;
  /** The words on screen may not be those that an edit would meet. */
  locked: boolean;
  onClear(): void;
}

/** What can be done with the selected words: a bar of buttons, and the keys that do the same. Each is an unsaved edit. */
export function useWordTools({ transcript, selected, draft, locked, onClear }: Options) {
  const [correcting, setCorrecting] = useState<{ among: Transcript; words: Word[] }>();
  const words = selected ? transcript.words.slice(selected.from, selected.to) : [];
  const reference = useHasRole('editor') && !locked ? referenceTo(words) : undefined;
  const applying = (tool: string) => reference && (() => draft.edit({ tool, input: { words: [reference] } }));
  const [cut, bleep] = [applying('transcript.cut'), applying('transcript.bleep')];
  // The next sentence may be another speaker's.
  const inOneSentence = selected && sentenceOf(transcript, selected.from) === sentenceOf(transcript, selected.to - 1);
  const correct = reference && inOneSentence ? () => setCorrecting({ among: transcript, words }) : undefined;
  const seconds = (words.at(-1)?.end ?? 0) - (words[0]?.start ?? 0);

  const bar = (
    <div className="word-tools flex-row">
      <small className="truncate" role="status">
        {selected ? (
          <>
            <span className="sr-only">{textOf(words.slice(-MOST_READ_OUT))} </span>
            {joinFacts(count(words.length, 'word'), seconds > 0 && duration(seconds))}
          </>
        ) : (
          <>
            <span className="by-mouse">Click a word to go to it. Drag over words to edit them.</span>
            <span className="by-touch">To select, tap the first word and then the last.</span>
          </>
        )}
      </small>
      {selected && (
        <>
          <Button icon={Scissors} needs="editor" disabled={!cut} onClick={cut}>
            Cut
          </Button>
          <Button icon={Pencil} needs="editor" disabled={!correct} onClick={correct}>
            Correct
          </Button>
          <Button icon={VolumeX} needs="editor" disabled={!bleep} onClick={bleep}>
            Bleep
          </Button>
          <Button tone="quiet" icon={X} label="Select nothing" onClick={onClear} />
        </>
      )}
      {correcting?.among === transcript && (
        <Correction words={correcting.words} draft={draft} onClose={() => setCorrecting(undefined)} />
      )}
    </div>
  );
  return { bar, keys: { Delete: cut, Backspace: cut, Enter: correct, Escape: onClear } };
}
