import fc from 'fast-check';
import { expect, test } from 'vitest';
import { carryEdits } from '../../domain/films/carry-edits.ts';
import { redrawnId } from '../../domain/films/reframing.ts';
import { removedShots } from '../../domain/films/removed-shots.ts';
import { toTicks } from '../../domain/time.ts';
import { applyCommands, commandsFor } from '../../domain/timeline/commands.ts';
import { assetIdsOf, durationOf, EMPTY_TIMELINE, endOf, itemsOf, mainItems } from '../../domain/timeline/timeline.ts';
import { contextOf, play } from '../support/rehearsal.ts';
import { filmOn } from './assembled.ts';

const said = (text) => ({ lines: [{ text }] });
const SHOTS = [
  { title: 'A fox' },
  said('The fox wakes early today'),
  { ...said('It runs over the frozen lake to the wood'), onScreenText: 'January' },
  said('And then it sleeps'),
];
const draft = filmOn(SHOTS);
const paid = filmOn(SHOTS, { tag: 'new', clips: true, pace: 0.7, music: 5 });

const ids = (...some) => ({ by: 'ids', ids: some });
const EDITS = {
  delete: { tool: 'timeline.delete', input: { target: ids('shot-2') } },
  text: { tool: 'timeline.text', input: { text: 'Hello', at: 4, seconds: 1 } },
  quiet: { tool: 'timeline.volume', input: { target: ids('narration-4'), level: 0.5 } },
  split: { tool: 'timeline.split', input: { atSeconds: 7 } },
  trim: { tool: 'timeline.trim', input: { target: ids('shot-1'), how: 'dropStart', seconds: 1 } },
  cut: { tool: 'timeline.cut', input: { fromSeconds: 1, toSeconds: 3.5 } },
  resize: { tool: 'timeline.resize', input: { aspect: '1:1' } },
  faster: { tool: 'timeline.frameRate', input: { fps: 30 } },
};

function edit(...names) {
  const context = contextOf('', { timeline: draft.timeline, refs: [...draft.assets.values()] });
  const { after, problems } = play(
    names.map((name) => EDITS[name]),
    context,
  );
  return { edited: after, problems };
}
const carried = (edited, to = paid) =>
  carryEdits({ before: draft.timeline, edited, after: to.timeline, assets: to.assets });
const find = (timeline, id) => itemsOf(timeline).find((item) => item.id === id);

test.each(Object.keys(EDITS))('the edit "%s" comes through unchanged when the film has not changed', (name) => {
  const { edited, problems } = edit(name);
  expect(problems).toEqual([]);
  expect(carried(edited, draft)).toEqual(edited);
});

test('with no edits, the pictures, lines and captions are the new version as it was assembled', () => {
  const tracks = (timeline) => timeline.tracks.filter(({ id }) => !['music', 'ambience'].includes(id));
  expect(tracks(carried(draft.timeline))).toEqual(tracks(paid.timeline));
});

test('a deleted shot stays out, and added text and a volume stay with their shots', () => {
  const { edited } = edit('delete', 'text', 'quiet');
  const result = carried(edited);
  expect(mainItems(result).map(({ asset }) => asset)).toEqual(['new-clip-1', 'new-clip-3', 'new-clip-4']);
  expect(find(result, 'narration-2')).toBeUndefined();
  expect(find(result, 'narration-4')).toMatchObject({ asset: 'new-voice-4', volume: 0.5 });
  const hello = itemsOf(result).find(({ text }) => text === 'Hello');
  expect(hello.start - find(result, 'shot-3').start).toBe(toTicks(1));
  // The slower voice lengthens its shot, and is not cut off.
  expect(find(result, 'narration-3').duration).toBeGreaterThanOrEqual(paid.assets.get('new-voice-3').duration);
  expect(endOf(find(result, 'narration-3'))).toBeLessThanOrEqual(endOf(find(result, 'shot-3')));
  expect(endOf(result.tracks.find(({ id }) => id === 'ambience').items.at(-1))).toBe(durationOf(result));
});

test('any edits give a valid project that has none of the old media, and plays none past its end', () => {
  fc.assert(
    fc.property(fc.shuffledSubarray(Object.keys(EDITS)), (names) => {
      const result = carried(edit(...names).edited);
      expect(applyCommands(EMPTY_TIMELINE, commandsFor(result))).toEqual(result);
      expect(assetIdsOf(result).filter((id) => id.startsWith('old'))).toEqual([]);
      for (const { asset, sourceStart, duration, speed = 1 } of mainItems(result))
        expect(sourceStart + duration * speed).toBeLessThanOrEqual(paid.assets.get(asset).duration);
    }),
    { seed: 20, numRuns: 40 },
  );
});

test('a shot counts as removed once none of its pictures is placed, whether a take, redrawn or the own clip', () => {
  const brief = { width: 1280, height: 720, deliver: { shapes: ['1:1'] } };
  const film = { brief, board: { shots: [{}, {}, { asset: 'own' }, {}, {}, {}] }, dropped: [6] };
  const stills = [1, 2, 4, 5].map((shot) => ({ shot, part: 'still', asset: `still-${shot}` }));
  const kept = [...stills, { shot: 4, part: 'voice', asset: 'line' }];
  const placed = ['still-1', redrawnId('still-2', { width: 720, height: 720 }), 'own', 'line'];
  expect(removedShots(film, { placed, kept })).toEqual([
    { shot: 4, stillHeard: true },
    { shot: 5, stillHeard: false },
  ]);
});
