import fc from 'fast-check';
import { expect, test } from 'vitest';
import { referenceTo } from '../../console/transcripts/words.ts';
import { analysisKey } from '../../domain/planning/rehearsal-state.ts';
import { joinWords } from '../../domain/projects/transcript.ts';
import { toSeconds, toTicks } from '../../domain/time.ts';
import { applyCommands } from '../../domain/timeline/commands.ts';
import { EMPTY_TIMELINE, isCaption, itemsOf, mainItems } from '../../domain/timeline/timeline.ts';
import { voicesOf } from '../../domain/tools/transcript/speech.ts';
import { withCorrections } from '../../domain/transcripts/corrections.ts';
import { timesOf } from '../../domain/transcripts/documents.ts';
import { textOf } from '../../domain/transcripts/passages.ts';
import { searchTranscript } from '../../domain/transcripts/search.ts';
import { ask, contextOf, itemOf, play, timelineOf } from '../support/rehearsal.ts';

/** A word of 0.3 s every half second. */
const wordsOf = (script) =>
  script.split(' ').map((text, index) => ({ text, start: toTicks(index / 2 + 0.1), end: toTicks(index / 2 + 0.4) }));

function recordingOf(script, ...others) {
  const words = wordsOf(script);
  const analyses = new Map([
    [analysisKey({ asset: 'talk.mp4', kind: 'transcript' }), { words }],
    [analysisKey({ asset: 'talk.mp4', kind: 'pauses' }), { sound: words, signal: words }],
    [analysisKey({ asset: 'talk.mp4', kind: 'faces' }), { samples: [] }],
  ]);
  const heard = (timeline) => voicesOf(timeline, (asset) => withCorrections(words, asset, timeline.corrections)).flat();
  const given = { analyses, timeline: timelineOf({ 'talk.mp4': words.length / 2 }, ...others) };
  return { given, words, heard, said: ({ after }) => joinWords(heard(after)) };
}
const captionsOf = ({ after }) =>
  itemsOf(after)
    .filter(isCaption)
    .map(({ text }) => text)
    .join(' ');

const TALK = 'Um, thank you for coming. Our supplier is, you know, damn late. Thank-you all. We use green light.';
const talk = recordingOf(TALK);

test.each([
  ['cut every "thank you"', 'Um, for coming. Our supplier is, you know, damn late. all. We use green light.'],
  ['take out the last "thank you"', TALK.replace('Thank-you ', '')],
  ['cut the word "damn" and the word "green"', TALK.replace('damn ', '').replace('green ', '')],
  ['cut the sentence where she says supplier', 'Um, thank you for coming. Thank-you all. We use green light.'],
  ['cut from "our supplier" to "all"', 'Um, thank you for coming. We use green light.'],
  ['take out every thank-you', 'Um, for coming. Our supplier is, you know, damn late. all. We use green light.'],
  ['cut everything before "we use"', 'We use green light.'],
  ['start it where she says "we use"', 'We use green light.'],
  ['drop everything after she says "coming"', 'Um, thank you for coming.'],
  ['end it just before "our supplier"', 'Um, thank you for coming.'],
  ['mute from "our supplier" to "all"', 'Um, thank you for coming. We use green light.'],
  ['keep only from "we" to "light"', 'We use green light.'],
  ['remove the filler words', TALK.replace('Um, ', '').replace('you know, ', '')],
  ['bleep "damn late"', TALK.replace('damn late', '[bleep] [bleep]')],
  ['correct "green light" to "Greenlight"', TALK.replace('green light', 'Greenlight')],
  ['correct "supplier" to "flour mill", then cut "mill"', TALK.replace('supplier', 'flour')],
])('with no model, and captions made before or after it: %s', (request, left) => {
  for (const whole of [`caption it, then ${request}`, `${request}, then caption it`]) {
    const outcome = ask(whole, talk.given);
    expect([outcome.blockers, talk.said(outcome), captionsOf(outcome)]).toEqual([[], left, left]);
  }
});

test('the card shows the words that go', () => {
  expect(ask('cut every "thank you" and remove the ums', talk.given).changes).toEqual([
    'Cut 3 words, 1.5 s in all: "thank you" 2 times from 0:00.6',
    expect.stringMatching(/^Cut the fillers: 3 words, .*: "Um," at 0:00.1, "you know," at 0:03.1$/),
  ]);
  expect(ask('cut everything before "our"', talk.given).changes[0]).toMatch(/takes out "Um, thank you for coming."/);
});

test('a phrase that is not there is blocked, with what comes closest', () => {
  expect(ask('cut "the suppliers"', talk.given).blockers).toEqual([
    expect.stringMatching(/"the suppliers" is not said .*"Our supplier is, you know, damn late." at 0:02.6/),
  ]);
});

test.each([
  [{ value: '#2', text: '' }, TALK.replace('Thank-you ', '')],
  [{ text: 'the first one' }, TALK.replace('thank you ', '')],
  [{ text: 'at 0:06' }, TALK.replace('Thank-you ', '')],
  [{ text: 'all of them' }, TALK.replace(/thank.you /gi, '')],
])('a phrase that is there twice gets one question with the places, answered by %o', (answer, left) => {
  const { question } = ask('cut "thank you"', talk.given);
  expect(question.options.map(({ label }) => label)).toEqual([
    '0:00.6 "Um, thank you for coming. Our supplier is,…"',
    '0:06.1 "…is, you know, damn late. Thank-you all. We use green light."',
    'Every time (2)',
  ]);
  const outcome = ask('cut "thank you"', { ...talk.given, remarks: [{ kind: 'answer', question, ...answer }] });
  expect([outcome.question, talk.said(outcome)]).toEqual([undefined, left]);
});

test('words stand for a time in any tool, on the timeline as earlier steps left it', () => {
  const steps = [
    { tool: 'timeline.cut', input: { fromSeconds: 0, toSeconds: { says: 'um' } } },
    { tool: 'timeline.text', input: { text: 'Thanks', at: { says: 'thank you', which: 'every' }, seconds: 1 } },
  ];
  const { after } = play(steps, contextOf('', talk.given));
  const titles = itemsOf(after).filter(({ kind }) => kind === 'text');
  expect(titles.map(({ start }) => toSeconds(start)).sort()).toEqual([0, 5.5]);
  expect(ask('split where she says "we use"', talk.given).changes).toEqual([expect.stringContaining('at 7 s')]);
});

test('a cut up to words that are said twice is not made twice', () => {
  const input = { fromSeconds: 0, toSeconds: { says: 'thank you', which: 'every' } };
  const { problems } = play([{ tool: 'timeline.cut', input }], contextOf('', talk.given));
  expect(problems[0].refusal.message).toMatch(/said 2 times, and a range with one fixed end/);
});

test('a title in quotes is still the title', () => {
  const { given } = recordingOf(TALK, itemOf('Our supplier', 0, 2));
  expect(ask('remove "Our supplier"', given).steps.map(({ step }) => step.tool)).toEqual(['timeline.delete']);
});

test('shorts keep corrections and bleeps', () => {
  const { steps } = ask('correct "supplier" to "miller", bleep "damn" and make a short', talk.given);
  const after = applyCommands(EMPTY_TIMELINE, steps[2].effect.offshoots[0].commands);
  for (const text of [talk.said({ after }), captionsOf({ after })])
    expect(text).toContain('miller is, you know, [bleep]');
});

test.each([
  ['fillers', 'I like it, like, a lot. Do you know the ER? Uh oh.', 'I like it, a lot. Do you know the ER? Uh oh.'],
  ['fillers', 'Er kommt äh um drei.', 'Er kommt um drei.'],
  ['retakes', 'We bake the bre— We bake the bread.', 'We bake the bread.'],
  ['retakes', 'It opens at nine. Sorry, let me try that again. It opens at nine.', 'It opens at nine.'],
  ['retakes', 'So I I think we, um, we sell the the rolls.', 'So I think we sell the rolls.'],
  ['retakes', 'This is what we bake. We bake very very well. Add the salt. Add the oil.', undefined],
])('transcript.%s on: %s', (tool, script, left = script) => {
  const { given, said } = recordingOf(script);
  expect(said(play([{ tool: `transcript.${tool}`, input: {} }], contextOf('', given)))).toBe(left);
});

test.each([
  ["We're apart, as we were.", 'were', ['were.']],
  ['It costs 1.5 or 15.', '15', ['15.']],
  ['A well-known well.', 'WELL', ['well.']],
  ['今日は 晴れ です。', '晴れです', ['晴れ です。']],
])('a search of %s for %s finds whole words', (script, query, found) => {
  expect(searchTranscript([wordsOf(script)], query).places.map(textOf)).toEqual(found);
});

test('cutting any words, at any speed and frame rate, takes just those and leaves the others whole', () => {
  const script = Array.from({ length: 12 }, (_, index) => `w${index}`);
  const { given, heard } = recordingOf(script.join(' '));
  const cases = [fc.subarray(script, { minLength: 1 }), fc.constantFrom(0.5, 1.3, 2), fc.constantFrom(23.976, 25, 60)];
  fc.assert(
    fc.property(...cases, (going, factor, fps) => {
      const steps = [
        { tool: 'timeline.frameRate', input: { fps } },
        { tool: 'timeline.speed', input: { factor } },
        { tool: 'transcript.cut', input: { words: going.map((says) => ({ says })) } },
      ];
      const { after } = play(steps, contextOf('', given));
      const left = heard(after);
      expect(left.map(({ text }) => text)).toEqual(script.filter((word) => !going.includes(word)));
      for (const { start, end } of left) expect(toSeconds(end - start) * factor).toBeCloseTo(0.3, 3);
      expect(mainItems(after).filter((clip) => !left.some((word) => word.clip === clip))).toEqual([]);
    }),
    { seed: 21, numRuns: 60 },
  );
});

test('any selection of words is cut just as it was selected, however often the same words are said', () => {
  const scripts = fc.array(fc.constantFrom('no', 'No,', 'no-no', 'yes.'), { minLength: 2, maxLength: 12 });
  const property = fc.property(scripts, fc.nat(), fc.nat(), (script, one, other) => {
    const [from, last] = [one % script.length, other % script.length].sort((a, b) => a - b);
    const { given, words, heard } = recordingOf([...script, 'end'].join(' '));
    const selected = words.slice(from, last + 1).map((word) => ({ ...word, ...timesOf(word) }));
    const { after } = play(
      [{ tool: 'transcript.cut', input: { words: [referenceTo(selected)] } }],
      contextOf('', given),
    );
    expect(heard(after).map(({ source }) => source)).toEqual(words.toSpliced(from, selected.length));
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});
