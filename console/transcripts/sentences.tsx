import { useVirtualizer, type Virtualizer } from '@tanstack/react-virtual';
import { LocateFixed } from 'lucide-react';
import { type KeyboardEvent, memo, type PointerEvent, useEffect, useEffectEvent, useRef } from 'react';
import { clamp } from '../../domain/numbers.ts';
import { usePlayhead } from '../projects/editor-state.tsx';
import { Button } from '../ui/button.tsx';
import { timecode } from '../ui/format.ts';
import { type Span, sentenceOf, spaceAfter, spansIn, type Transcript, wordAt } from './words.ts';

const USUAL_SENTENCE_PIXELS = 52;

/** Indexes of words: where selecting began, and where it has got to. */
export interface Selection {
  anchor: number;
  focus: number;
}

export const spanOf = ({ anchor, focus }: Selection): Span => ({
  from: Math.min(anchor, focus),
  to: Math.max(anchor, focus) + 1,
});

const withoutTenths = (seconds: number) => timecode(Math.floor(seconds)).slice(0, -2);

interface SentenceProps {
  transcript: Transcript;
  index: number;
  found: Span[];
  /** These three are kept within the sentence, so that it is drawn again only when they change there. */
  selectedFrom: number;
  selectedTo: number;
  spoken?: number;
}

const Sentence = memo(({ transcript, index, found, selectedFrom, selectedTo, spoken }: SentenceProps) => {
  const sentence = transcript.sentences[index];
  if (!sentence) return null;
  const places = spansIn(found, sentence);
  return (
    <>
      <small data-word={sentence.from}>{withoutTenths(sentence.start)}</small>
      <p dir="auto">
        {transcript.words.slice(sentence.from, sentence.to).map((word, offset) => {
          const at = sentence.from + offset;
          return (
            <span key={at} data-word={at} data-selected={(selectedFrom <= at && at < selectedTo) || undefined}>
              <span
                aria-current={at === spoken || undefined}
                data-found={places.some(({ from, to }) => from <= at && at < to) || undefined}
              >
                {word.text}
              </span>
              {spaceAfter(word)}
            </span>
          );
        })}
      </p>
    </>
  );
});

function wordUnder({ target }: { target: EventTarget }): number | undefined {
  const word = (target as HTMLElement).closest<HTMLElement>('[data-word]')?.dataset.word;
  return word === undefined ? undefined : Number(word);
}

/** The word that each key leads to. Selecting downward takes in the end of a sentence, and not the start of the next. */
function movesFrom(transcript: Transcript, at: number, isSelecting: boolean): Record<string, number> {
  const around = (word: number) => transcript.sentences[sentenceOf(transcript, word)] ?? { from: word, to: word };
  return {
    ArrowLeft: at - 1,
    ArrowRight: at + 1,
    ArrowUp: around(at - 1).from,
    ArrowDown: isSelecting ? around(at + 1).to - 1 : around(at).to,
    Home: 0,
    End: transcript.words.length - 1,
  };
}

/** Keeps the sentence that is playing, and the end of the selection, in view. */
function useFollowing(
  rows: Virtualizer<HTMLDivElement, Element>,
  transcript: Transcript,
  playing: number,
  selection?: Selection,
) {
  const isInView = (index: number) =>
    rows.range !== null && rows.range.startIndex <= index && index <= rows.range.endIndex;
  const played = useRef(-2);
  const showPlayhead = () => rows.scrollToIndex(playing, { align: 'center' });
  // Playback does not pull back someone who has scrolled away to read. A seek does.
  const follow = useEffectEvent((to: number) => {
    const [from, { range }] = [played.current, rows];
    played.current = to;
    const isClear = range && range.startIndex < to && to < range.endIndex;
    const isSelected = selection && to === sentenceOf(transcript, selection.anchor);
    const isLeftBehind = to === from + 1 && (!isInView(from) || selection?.anchor !== selection?.focus);
    if (!isClear && !isLeftBehind && !(isSelected && isInView(to))) showPlayhead();
  });
  useEffect(() => follow(playing), [playing]);
  const reveal = useEffectEvent(({ focus }: Selection) => {
    const sentence = sentenceOf(transcript, focus);
    if (!isInView(sentence)) rows.scrollToIndex(sentence, { align: 'center' });
  });
  useEffect(() => selection && reveal(selection), [selection]);

  return { isInView, showPlayhead };
}

interface SentencesProps {
  transcript: Transcript;
  found: Span[];
  selection?: Selection;
  onSelect(selection?: Selection): void;
  /** What other keys do while words are selected. */
  keys: Record<string, (() => unknown) | undefined>;
}

/** The sentences in view. The browser's own selection would be lost as they leave the page, so it is not used. */
export function Sentences({ transcript, found, selection, onSelect, keys }: SentencesProps) {
  const { words, sentences } = transcript;
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: sentences.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => USUAL_SENTENCE_PIXELS,
    overscan: 6,
    useFlushSync: false,
  });
  const pointer = useRef({ type: 'mouse', isDragging: false });

  const spoken = wordAt(transcript, usePlayhead());
  const playing = sentenceOf(transcript, spoken);
  const { isInView, showPlayhead } = useFollowing(rows, transcript, playing, selection);

  function onPointerDown(event: PointerEvent) {
    const word = wordUnder(event);
    const isDragging = event.pointerType === 'mouse' && event.button === 0 && word !== undefined;
    pointer.current = { type: event.pointerType, isDragging };
    if (isDragging) onSelect({ anchor: event.shiftKey && selection ? selection.anchor : word, focus: word });
  }
  function onPointerMove(event: PointerEvent) {
    const focus = pointer.current.isDragging && event.buttons === 1 ? wordUnder(event) : undefined;
    if (selection && focus !== undefined && focus !== selection.focus) onSelect({ ...selection, focus });
  }
  /** A finger that drags scrolls, so one tap marks the first word and the next the last. */
  function onTap(word: number | undefined) {
    const isSingle = selection && selection.anchor === selection.focus;
    if (word === undefined || (isSingle && selection.anchor === word)) return onSelect();
    onSelect({ anchor: isSingle ? selection.anchor : word, focus: word });
  }
  function onKeyDown(event: KeyboardEvent) {
    const at = selection?.focus ?? Math.max(0, spoken);
    const move = movesFrom(transcript, at, event.shiftKey)[event.key];
    if (event.altKey || event.ctrlKey || event.metaKey || (move === undefined && !(event.key in keys))) return;
    // The timeline has its own use for these keys.
    event.stopPropagation();
    event.preventDefault();
    if (move === undefined) return void keys[event.key]?.();
    const focus = selection || event.shiftKey ? clamp(move, 0, words.length - 1) : at;
    onSelect({ anchor: event.shiftKey ? (selection?.anchor ?? at) : focus, focus });
    rows.scrollToIndex(sentenceOf(transcript, focus));
  }

  const selected = selection ? spanOf(selection) : { from: 0, to: 0 };
  const shown = rows.getVirtualItems();
  return (
    <div className="transcript">
      <section
        ref={scroller}
        aria-label="Words"
        aria-describedby="transcript-help"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys move through its words
        tabIndex={0}
        onPointerDown={onPointerDown}
        onPointerMove={onPointerMove}
        onClick={(event) => pointer.current.type !== 'mouse' && onTap(wordUnder(event))}
        onDoubleClick={() => pointer.current.type === 'mouse' && keys.Enter?.()}
        onKeyDown={onKeyDown}
      >
        <div style={{ height: rows.getTotalSize(), paddingTop: shown[0]?.start }}>
          {shown.map(({ index }) => {
            const { from, to } = sentences[index] as Span;
            return (
              <div key={index} ref={rows.measureElement} data-index={index} className="sentence">
                <Sentence
                  transcript={transcript}
                  index={index}
                  found={found}
                  selectedFrom={clamp(selected.from, from, to)}
                  selectedTo={clamp(selected.to, from, to)}
                  spoken={index === playing ? spoken : undefined}
                />
              </div>
            );
          })}
        </div>
      </section>
      <p id="transcript-help" hidden>
        The arrow keys move through the words, and with Shift select them. Delete cuts them, and Enter corrects them.
      </p>
      {rows.range && !isInView(playing) && (
        <Button icon={LocateFixed} onClick={showPlayhead}>
          To the playhead
        </Button>
      )}
    </div>
  );
}
