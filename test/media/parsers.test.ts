// Good files, spoiled at random. FUZZ=100 tries a hundred times as many, and FUZZ_SEED others.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { readSubtitles } from '../../adapters/files/subtitles.ts';
import { Refusal } from '../../domain/errors.ts';
import { pastedScript } from '../../domain/films/screenplay/pasted.ts';
import { readScreenplay } from '../../domain/films/screenplay/read.ts';
import { proposeOffline } from '../../domain/offline-planner/planner.ts';
import { parseRows } from '../../domain/recipes/rows.ts';
import { parseRecipe } from '../../domain/recipes/yaml.ts';
import { cleanText } from '../../domain/runs/signals.ts';
import { contextOf } from '../support/rehearsal.ts';

const SEEDED = { seed: Number(process.env.FUZZ_SEED ?? 22), numRuns: 60 * Number(process.env.FUZZ ?? 1) };
const folder = await mkdtemp(join(tmpdir(), 'parsers-'));
afterAll(() => rm(folder, { recursive: true }));

const RECIPE = `name: special
slots:
  dish: { default: Soup }
  seconds: { type: number, default: 2 }
steps:
  - tool: timeline.text
    input: { text: "Today: {{dish}}", at: 0, seconds: "{{seconds}}" }`;
const SCREENPLAY = `Title: Tyres

SCENE 1 - INT. SHOP - DAY (0:00-0:05)
[A mechanic frowns.]
MECHANIC (shouting): Glass again?

COURIER
(quietly)
It's *faster*.

CUT TO:
| Time | Visual | Voiceover |
|---|---|---|
| 0:05 | A canal | Take the fast way. |`;

async function subtitles(text) {
  await writeFile(join(folder, 'talk.srt'), text);
  const { words } = await readSubtitles(join(folder, 'talk.srt'));
  expect(words.filter(({ start, end }) => !(start >= 0 && end >= start && Number.isFinite(end)))).toEqual([]);
}
const rows = (text) => parseRows(text, { slots: { dish: { type: 'text' }, seconds: { type: 'number' } } });
const request = (text) => proposeOffline(contextOf(cleanText(text)));

const PARSERS = [
  [
    'SubRip',
    subtitles,
    '1\n00:00:01,000 --> 00:00:02,500\n<i>One</i> {\\an8}here\n\n2\n00:00:02,000 --> 00:00:04,000\nOne here\nTwo',
  ],
  [
    'WebVTT',
    subtitles,
    'WEBVTT\n\nNOTE a\n\nid\n00:01.000 --> 00:02.000 line:0\n<v Ann>One<00:01.500><c> two</c> &amp;\n\n00:02.000 --> 00:03.000\n[b]3[/b]',
  ],
  [
    'ASS',
    subtitles,
    '[Events]\nFormat: Layer, Start, End, Effect, Text\nDialogue: 0,0:00:01.00,0:00:02.00,,{\\k20}One,\\Ntwo{\\p1}m 0 0\nComment: 0,0:00:03.00,0:00:04.00,karaoke,La',
  ],
  ['CSV', rows, 'Menu\nid;dish;seconds\nmon;"Plum; ""tart""";2\ntue;Rye;3,5\nTotal;;5,5'],
  [
    'JSON rows',
    rows,
    '```json\n{"rows": [{"id": 1, "dish": "Tart \\"A\\"", "seconds": 2.50}, {"id": 2, "dish": null, "seconds": [1]}]}\n```',
  ],
  ['a recipe', (text) => parseRecipe(text), RECIPE],
  ['a screenplay', readScreenplay, SCREENPLAY],
  ['a pasted script', pastedScript, `Film this script, vertical:\n\n${SCREENPLAY}`],
  [
    'an edit request',
    request,
    `trim the intro to 1:05.5, add the title "Don't stop" at 2s, then put logo.png top left and speed it up 1.5x`,
  ],
  [
    'a brief',
    request,
    'Make a 30-second vertical ad for "Ironweave" tyres, with 4 shots and a warm voiceover. Budget: 20 credits',
  ],
] as const;

const SCRAPS = [
  ...'\n\r\t ,;:|"\'`\\/*-#&<>[]{}()0.’\0\u00a0\ufeff\u202e',
  '\ud83c',
  '🍞',
  '-->',
  '{{',
  '1e999',
  '99999999999999999999',
  '__proto__',
  'constructor',
  'null',
];
const change = fc.record({
  at: fc.noBias(fc.nat(400)),
  length: fc.nat(12),
  scrap: fc.option(fc.constantFrom(...SCRAPS), { freq: 3 }),
  times: fc.constantFrom(0, 1, 1, 1, 2, 300),
});

/** Puts a scrap in, or else repeats or drops a piece of the text. */
function changed(text, { at, length, scrap, times }) {
  const from = at % (text.length + 1);
  const piece = scrap ?? text.slice(from, from + length);
  return text.slice(0, from) + piece.repeat(times) + text.slice(from + length * Number(scrap === null));
}

test.each(PARSERS)(
  '%s that is spoiled in any way is read or refused, with no crash or hang',
  async (_, parse, sample) => {
    await parse(sample);
    await fc.assert(
      fc.asyncProperty(fc.array(change, { minLength: 1, maxLength: 6 }), async (changes) => {
        const text = changes.reduce(changed, sample);
        try {
          await parse(text);
        } catch (error) {
          if (!(error instanceof Refusal)) throw new Error(`It crashed on ${JSON.stringify(text)}`, { cause: error });
        }
      }),
      SEEDED,
    );
  },
);
