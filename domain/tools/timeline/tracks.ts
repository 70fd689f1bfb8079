import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { LIMITS } from '../../limits.ts';
import { askFor, phrase, Unclear } from '../../offline-planner/phrase.ts';
import { A, ADD, REMOVE, WHEN } from '../../offline-planner/vocabulary.ts';
import { formatSeconds, toSeconds } from '../../time.ts';
import { MAIN_TRACK, type Track, trackHeader } from '../../timeline/timeline.ts';
import { count, quoted } from '../../words.ts';
import { edit } from '../editing/items.ts';
import { startFor } from '../editing/timing.ts';
import { moment } from '../inputs.ts';
import { defineTool, type Tool } from '../tool.ts';

const trackKind = trackHeader.shape.kind;
const TRACK_KIND = '(video #kind=video|overlay #kind=video|(audio|sound) #kind=audio|(text|title|titles) #kind=text)';

const addTrack = defineTool({
  name: 'timeline.addTrack',
  description: 'Add an empty track.',
  input: z.object({ kind: trackKind, name: z.string().min(1).max(LIMITS.nameCharacters).optional() }),
  risk: 'edits',
  examples: ['add an audio track'],
  phrases: [
    phrase(
      `(${ADD}|create|make) ${A} [new|empty|blank|extra|second|more]* ${TRACK_KIND} (track|layer)
        [(called|named) {name:words}|for (the|my|a|some) (voiceover|voice over|narration|music|sound effects|b roll)]`,
    ),
    phrase(
      `(add|create) ${A} [empty] track`,
      askFor('What kind of track?', ['add a video track', 'add an audio track', 'add a text track']),
    ),
  ],
  effect({ kind, name }, context) {
    const number = context.timeline.tracks.filter((each) => each.kind === kind).length + 1;
    const track = { id: context.newId('track'), kind, name: name ?? `${kind} ${number}` };
    return edit(`Add the ${kind} track ${quoted(track.name)}`, [{ type: 'addTrack', track }]);
  },
});

const deleteTrack = defineTool({
  name: 'timeline.deleteTrack',
  description: 'Delete a track, with everything on it.',
  input: z.object({ track: z.string().min(1).max(100).describe("The track's id") }),
  risk: 'removes',
  examples: ['delete the music track'],
  phrases: [
    phrase(
      `${REMOVE} [the] [whole|entire] ([{place:ordinal}] ${TRACK_KIND} (track|layer)|{name:mood} track|
        track [called|named] {name:text}) [entirely|completely]`,
      ({ place, kind, name }, { timeline }) => {
        const called = (each: { name: string }) => each.name.toLowerCase().includes(name?.toLowerCase() ?? '');
        const fits = (track: Track) =>
          kind
            ? track.kind === kind
            : called(track) || (track.id !== MAIN_TRACK && track.items.length > 0 && track.items.every(called));
        const found = timeline.tracks.filter(fits).filter((_, index) => !place || index === place - 1);
        const suggestions = found.map((track) => `delete the track "${track.name}"`);
        if (found.length > 1) throw new Unclear('Which track?', suggestions);
        return found[0] ? { track: found[0].id } : refuse('The timeline has no such track.');
      },
    ),
  ],
  effect({ track: id }, { timeline }) {
    const track = timeline.tracks.find((each) => each.id === id) ?? refuse(`There is no track ${quoted(id)}.`);
    const change = `Delete the track ${quoted(track.name)} and its ${count(track.items.length, 'item')}`;
    return edit(change, [{ type: 'removeTrack', id }]);
  },
});

const LABEL = '(called|named|labelled|labeled|saying|titled|for)';

const marker = defineTool({
  name: 'timeline.marker',
  description: 'Mark a point on the timeline.',
  input: z.object({ at: moment, label: z.string().max(LIMITS.nameCharacters).default('') }),
  risk: 'edits',
  examples: ["add a marker at 0:02 called 'Intro'"],
  phrases: [
    phrase(
      `[${ADD}|set|create|leave] ${A} [{label:text}] [chapter #chapter=yes] (marker|bookmark) [${WHEN}|{time:time}|
        where {start:item} (starts|begins)|[${LABEL}] {label:text}|${LABEL} {label:words}]*`,
      ({ at, time: given, label, start, chapter }, { findItems }) => {
        const [item, other] = start ? findItems(start) : [];
        if (start && (!item || other)) return undefined;
        const time = item ? toSeconds(item.start) : given;

        if ((time ?? at) === undefined)
          throw new Unclear('Where should the marker go?', ['at the start', 'at the end']);
        if (chapter && label)
          return [{ tool: 'timeline.chapters', input: { chapters: [{ at: time ?? at, title: label }] } }];
        return { at: time ?? at, label };
      },
    ),
    phrase(`(${ADD}|set) markers at {a:time} [{b:time}] and [at] {c:time}`, ({ a, b, c }) =>
      [a, b, c].flatMap((at) => (at === undefined ? [] : { tool: 'timeline.marker', input: { at } })),
    ),
    phrase(`${ADD} ${A} (marker|bookmark) [${LABEL} {label:text}] {at:said}`),
    phrase('(mark|bookmark|flag) {at:time} [with a marker|(as|with) {label:words}]'),
  ],
  effect({ at, label }, context) {
    const mark = { id: context.newId('marker'), at: startFor(context.timeline, at, 0), label };
    const change = `Add a marker${label && ` ${quoted(label)}`} at ${formatSeconds(mark.at)}`;
    return edit(change, [{ type: 'addMarker', marker: mark }]);
  },
});

export const TRACK_TOOLS: Tool[] = [addTrack, deleteTrack, marker];
