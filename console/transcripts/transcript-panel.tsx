import { Captions, ChevronDown, ChevronUp } from 'lucide-react';
import { useDeferredValue, useMemo, useState } from 'react';
import { useApi } from '../data/queries.ts';
import { errorMessage } from '../data/query-client.ts';
import { useSeek } from '../projects/editor-state.tsx';
import type { Draft } from '../projects/use-draft.ts';
import { Button } from '../ui/button.tsx';
import { number } from '../ui/format.ts';
import { Notice } from '../ui/notice.tsx';
import { EmptyState, QueryView } from '../ui/states.tsx';
import { type Selection, Sentences, spanOf } from './sentences.tsx';
import { useTranscript } from './use-transcript.ts';
import { useWordTools } from './word-tools.tsx';
import { finderIn, type Span, type Transcript } from './words.ts';

const NO_SPANS: Span[] = [];

interface SearchProps {
  typed: string;
  onType(typed: string): void;
  found: Span[];
  selected?: Span;
  onGo(span: Span): void;
}

function Search({ typed, onType, found, selected, onGo }: SearchProps) {
  const from = selected?.from ?? -1;
  const place = found.findIndex((span) => span.from === from);
  function go(by: 1 | -1) {
    const next = by > 0 ? found.find((span) => span.from > from) : found.findLast((span) => span.from < from);
    const span = next ?? found.at(by > 0 ? 0 : -1);
    if (span) onGo(span);
  }
  return (
    <search className="transcript-search flex-row">
      <input
        type="search"
        aria-label="Find in the transcript"
        placeholder="Find words"
        value={typed}
        onChange={({ target }) => onType(target.value)}
        onKeyDown={({ key, shiftKey }) => key === 'Enter' && go(shiftKey ? -1 : 1)}
      />
      <small role="status">
        {typed.trim() && (place < 0 ? `${number(found.length)} found` : `${place + 1} of ${number(found.length)}`)}
      </small>
      <Button tone="quiet" icon={ChevronUp} label="Previous place" disabled={!found[0]} onClick={() => go(-1)} />
      <Button tone="quiet" icon={ChevronDown} label="Next place" disabled={!found[0]} onClick={() => go(1)} />
    </search>
  );
}

function TranscriptEditor({ transcript, draft, locked }: { transcript: Transcript; draft: Draft; locked: boolean }) {
  const seek = useSeek();
  const [typed, setTyped] = useState('');
  const sought = useDeferredValue(typed);
  const isSearching = sought !== '';
  const find = useMemo(() => (isSearching ? finderIn(transcript) : undefined), [transcript, isSearching]);
  const found = useMemo(() => find?.(sought) ?? NO_SPANS, [find, sought]);

  // Indexes mean other words in any other transcript.
  const [chosen, setChosen] = useState<{ among: Transcript; selection?: Selection }>();
  const selection = chosen?.among === transcript ? chosen.selection : undefined;
  const selected = selection && spanOf(selection);
  function select(next?: Selection) {
    setChosen({ among: transcript, selection: next });
    const anchor = next && next.anchor !== selection?.anchor && transcript.words[next.anchor];
    if (anchor) seek(anchor.start);
  }
  const tools = useWordTools({ transcript, selected, draft, locked, onClear: () => select() });

  return (
    <>
      <Search
        typed={typed}
        onType={setTyped}
        found={found}
        selected={selected}
        onGo={({ from, to }) => select({ anchor: from, focus: to - 1 })}
      />
      <Sentences transcript={transcript} found={found} selection={selection} onSelect={select} keys={tools.keys} />
      {tools.bar}
    </>
  );
}

function Transcribe({ draft, hasWords, onDone }: { draft: Draft; hasWords: boolean; onDone(): unknown }) {
  const { project, revision, steps } = draft;
  // Asked twice, it is done once, and it may take longer than a write is waited for.
  const work = useApi('transcribeProject', { project, revision }, { immutable: true, enabled: false });
  const needsSaving = work.isSuccess && steps.length > 0;
  const button = (
    <Button tone="primary" needs="editor" busy={work.isFetching} onClick={() => work.refetch().then(onDone)}>
      {work.isFetching ? 'Listening…' : hasWords ? 'Match to the sound' : 'Transcribe'}
    </Button>
  );
  return (
    <div className="transcribe stack">
      {hasWords ? (
        <Notice tone="info" actions={button}>
          To edit by these words, match them to the sound first. It is free.
        </Notice>
      ) : (
        <EmptyState icon={Captions} title="No transcript yet" actions={button}>
          With one, you edit the video by selecting its words. It costs no credits.
        </EmptyState>
      )}
      {needsSaving && <Notice tone="info">Footage that you have added is transcribed once you save.</Notice>}
      {work.error && !work.isFetching && <Notice tone="bad">{errorMessage(work.error)}</Notice>}
    </div>
  );
}

export function TranscriptPanel({ draft }: { draft: Draft }) {
  const query = useTranscript(draft);
  return (
    <QueryView query={query}>
      {(transcript) => {
        const { complete, words } = transcript;
        const locked = !complete || draft.busy || query.isPlaceholderData;
        return (
          <>
            {!complete && <Transcribe draft={draft} hasWords={words.length > 0} onDone={() => query.refetch()} />}
            {words.length > 0 && <TranscriptEditor transcript={transcript} draft={draft} locked={locked} />}
            {complete && words.length === 0 && (
              <EmptyState icon={Captions} title="Nothing is said">
                The words of footage with speech appear here.
              </EmptyState>
            )}
          </>
        );
      }}
    </QueryView>
  );
}
