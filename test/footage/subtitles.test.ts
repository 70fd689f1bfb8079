import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readSubtitles } from '../../adapters/files/subtitles.ts';
import { splitAfter } from '../../domain/lists.ts';
import { joinWords } from '../../domain/projects/transcript.ts';
import { toSeconds, toTicks } from '../../domain/time.ts';
import { spanOf } from '../../domain/timeline/ranges.ts';

const folder = mkdtempSync(join(tmpdir(), 'greenlight-subtitles-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content, encoding = undefined) {
  writeFileSync(join(folder, 'talk.srt'), content);
  return readSubtitles(join(folder, 'talk.srt'), { encoding });
}

async function cuesIn(content, encoding = undefined) {
  const cues = splitAfter((await read(content, encoding)).words, (word) => word.endsCue);
  return cues.map((words) => [toSeconds(spanOf(words).start), toSeconds(spanOf(words).end), joinWords(words)]);
}

const SRT =
  '1\n00:00:00,500 --> 00:00:02,000\nIt’s the café\non the corner.\n\n2\n00:00:03,000 --> 00:00:04,250\n2024\n';
const VTT =
  'WEBVTT - a talk\n\nSTYLE\n::cue { color: red }\n\nNOTE unseen\n\nopening\n00:00.500 --> 00:02.000 align:start\n<v Ann>It’s the <i>caf&eacute;</i>\non the corner.\n\n00:03.000 --> 00:04.250\n2024';

test.each([
  ['UTF-8', SRT],
  ['a byte-order mark and CRLF', `\uFEFF${SRT.replaceAll('\n', '\r\n')}`],
  ['bare carriage returns', SRT.replaceAll('\n', '\r')],
  ['UTF-16LE', Buffer.from(`\uFEFF${SRT}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\uFEFF${SRT}`, 'utf16le').swap16()],
  ['Windows-1252 named', Buffer.from(SRT.replace('’', '\x92'), 'latin1'), 'windows-1252'],
  ['decomposed accents and a stray NUL', SRT.normalize('NFD').replace('corner.', 'corner.\0')],
  ['spaces on its empty lines', SRT.replaceAll('\n', ' \n')],
  ['no empty lines', SRT.replace('\n\n', '\n')],
  ['an empty line after every line', SRT.replaceAll('\n', '\n\n')],
  ['tight arrows and styling', SRT.replaceAll(' --> ', '-->').replace('It’s', '{\\an8}<font color="red">It’s</font>')],
  ['WebVTT', VTT],
])('a file with %s gives the same cues', async (_, content, encoding = undefined) => {
  expect(await cuesIn(content, encoding)).toEqual([
    [0.5, 2, 'It’s the café on the corner.'],
    [3, 4.25, '2024'],
  ]);
});

test.each([
  'a < b && c > d, {x} 100% --> done',
  'Take items[i] from {x: 1}',
  'Open C:\\Users\\Name',
  '10:30 → 11:00 Coffee',
  '9:00 → Doors open',
])('%j only looks like markup or times, and stays', async (text) => {
  expect(await cuesIn(`1\n00:00:01,000 --> 00:00:02,000\n${text}`)).toEqual([[1, 2, text]]);
});

test('a key pasted into a cue never reaches the transcript', async () => {
  const key = `sk-proj-${'a1B2c3D4'.repeat(6)}`;
  const [[, , text]] = await cuesIn(`1\n00:00:01,000 --> 00:00:02,000\nUse ${key} here`);
  expect(text).toMatch(/^Use .+ here$/);
  expect(text).not.toContain(key);
});

test('Chinese is split into words, with its punctuation attached and no spaces added', async () => {
  const { words } = await read('1\n00:00:01,000 --> 00:00:03,000\n我们今天讨论「面包」。谢谢！');
  expect(words.map(({ text }) => text)).toEqual(['我们', '今天', '讨论', '「面包」。', '谢谢！']);
  expect(joinWords(words)).toBe('我们今天讨论「面包」。谢谢！');
});

test('cues out of order or overlapping lose no words', async () => {
  const cue = (from, to, text) => `1\n00:00:0${from},000 --> 00:00:0${to},000\n${text}\n\n`;
  expect(await cuesIn(cue(3, 5, 'C') + cue(1, 4, 'A') + cue(1, 2, 'B'))).toEqual([
    [1, 3, 'A B'],
    [3, 5, 'C'],
  ]);
});

test("YouTube's rolling captions say each line once", async () => {
  const rolling =
    'WEBVTT\n\n00:01.000 --> 00:02.000\n \nhello<00:01.500><c> there</c>\n\n00:02.000 --> 00:02.010\nhello there\n \n\n00:02.010 --> 00:03.000\nhello there\nagain';
  expect(await cuesIn(rolling)).toEqual([
    [1, 2, 'hello there'],
    [2.01, 3, 'again'],
  ]);
});

test('rolling captions keep words that are said again after a pause', async () => {
  const cues = [
    '00:01.000 --> 00:02.000\n \nthank you',
    '00:02.000 --> 00:02.010\nthank you\n ',
    '00:05.000 --> 00:06.000\n \nthank you very much',
    '00:06.000 --> 00:06.010\nthank you very much\n ',
  ];
  expect(await cuesIn(['WEBVTT', ...cues].join('\n\n'))).toEqual([
    [1, 2, 'thank you'],
    [5, 6, 'thank you very much'],
  ]);
});

const srtOf = (...cues) =>
  cues
    .map(([from, to, text], index) =>
      `${index + 1}\n00:00:${from} --> 00:00:${to}\n${text}\n`.replace(/(\d)\.(\d)/g, '$1,$2'),
    )
    .join('\n');

test.each([
  [
    'converted from YouTube',
    srtOf(
      [1, 1.99, ' \nwe bake'],
      [1.99, 2, 'we bake\n '],
      [2, 2.99, 'we bake\nat night'],
      [2.99, 3, 'at night'],
      [3, 4, 'at night\nat night'],
    ),
    [
      [1, 1.99, 'we bake'],
      [2, 2.99, 'at night'],
      [3, 4, 'at night'],
    ],
  ],
  [
    'three lines deep',
    srtOf([1, 2, 'one'], [2, 3, 'one\ntwo'], [3, 4, 'one\ntwo\nthree'], [4, 5, 'two\nthree\nfour']),
    [
      [1, 2, 'one'],
      [2, 3, 'two'],
      [3, 4, 'three'],
      [4, 5, 'four'],
    ],
  ],
  [
    'growing word by word',
    srtOf([1, 2, 'we'], [2, 3, 'we bake'], [3, 4, 'we bake\nat'], [4, 5, 'we bake\nat night']),
    [
      [1, 3, 'we bake'],
      [3, 5, 'at night'],
    ],
  ],
  ['highlighting each word', srtOf([1, 2, '<u>we</u> bake'], [2, 3, 'we <u>bake</u>']), [[1, 3, 'we bake']]],
])('captions %s say each line once', async (_, content, cues) => {
  expect(await cuesIn(content)).toEqual(cues);
});

test('a line that is really said again stays', async () => {
  const said = ['No.', 'No.', 'No.', 'No. Never.'].map((text, index) => [index, index + 1, text]);
  expect(await cuesIn(srtOf(...said))).toEqual(said);
});

test('a cue that another interrupts keeps its time, and a long sign gives way', async () => {
  const long = 'We knead the dough for about ten minutes';
  expect(await cuesIn(srtOf([1, 6, long], [1.2, 1.8, 'Yes.']))).toEqual([[1, 6, `${long} Yes.`]]);
  expect(await cuesIn(srtOf([1, 6, long], [3, 3.5, 'Yes.']))).toEqual([[1, 6, `${long} Yes.`]]);
  expect(await cuesIn(srtOf([1, 50, '[music]'], [3, 4, 'Yes.']))).toEqual([
    [1, 3, '[music]'],
    [3, 4, 'Yes.'],
  ]);
});

test.each([
  ['00:00:02,000 --> 00:00:02,000', 2, 2.5],
  ['00:00:02,000 --> 00:00:00,000', 2, 2.5],
  ['00:00:01,009 --> 00:00:02,1000', 1.009, 3],
  ['00:00:0,500 --> 00:00:2,00', 0.5, 2],
  ['-00:00:00,400 --> 00:00:02,000', 0, 2],
  ['0:01.5 -> 0:02 X1:40 X2:600', 1.5, 2],
  ['00:00:01:250 –> 00: 00: 02.000000', 1.25, 2],
])('the odd times %s are read', async (times, start, end) => {
  expect(await cuesIn(`1\n${times}\nOdd one\n\n2\n00:00:04,000 --> 00:00:06,000\nPlain one`)).toEqual([
    [start, end, 'Odd one'],
    [4, 6, 'Plain one'],
  ]);
});

test.each([
  'We <em>bake</em><br/>rye',
  '<P class="x"><STRONG>We</STRONG> bake<BR>rye</P>',
  '{\\i1}We\\h\\h bake{\\i0}\\Nrye',
  '{y:i}We [b]bake[/b] {i}rye{/i}',
  '<c.yellow.bg_black>We&nbsp;bake</c> <ruby>rye<rp>(</rp><rt>rai</rt><rp>)</rp></ruby>',
  '<font\ncolor = red>We bake rye',
])('the markup of %j is not shown', async (text) => {
  expect(await cuesIn(`1\n00:00:01,000 --> 00:00:02,000\n${text}`)).toEqual([[1, 2, 'We bake rye']]);
});

test('a clock that starts at 01:00:00 counts from the start of a recording that is shorter than that', async () => {
  writeFileSync(join(folder, 'edit.srt'), '1\n01:00:01,000 --> 01:00:03,000\nOne');
  const startFor = async (seconds) =>
    toSeconds((await readSubtitles(join(folder, 'edit.srt'), { duration: toTicks(seconds) })).words[0].start);
  expect([await startFor(8), await startFor(4000)]).toEqual([1, 3601]);
});

test.each([
  ['', 'it has no cue'],
  ['Just some notes.', 'it has no cue'],
  [SRT.replace('00:00:03', '00:00:0x'), 'the times "00:00:0x,000 --> 00:00:04,250" on line 7 are not valid'],
  ['1\n-00:00:04,000 --> -00:00:02,000\nEarly', 'all its cues end before'],
])('a file that cannot be read whole is refused by name (%#)', async (content, reason) => {
  await expect(read(content)).rejects.toMatchObject({ code: 'bad_input', message: expect.stringContaining(reason) });
  await expect(read(content)).rejects.toThrow('talk.srt');
});

const ass = (...events) =>
  [
    '[Script Info]\nScriptType: v4.00+\n\n[V4+ Styles]\nFormat: Name, Fontname\nStyle: Default,Arial\n\n[Events]',
    'Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text',
    ...events.map(
      ([times, text, kind = 'Dialogue', effect = '']) => `${kind}: 0,${times},Default,,0,0,0,${effect},${text}`,
    ),
  ].join('\r\n');

test('an ASS file gives the words that are shown, each once and in order', async () => {
  const file = ass(
    ['0:00:04.00,0:00:05.50', String.raw`{\blur3}Yes, well,\hno{a translator's note}`],
    ['0:00:04.00,0:00:05.50', 'Yes, well, no'],
    ['0:00:01.00,0:00:02.00', String.raw`{\c&H00FFFF&}One{\r} {\k20}he{\k30}re`],
    ['0:00:02.00,0:00:03.00', String.raw`One {\c&H00FFFF&}here`],
    ['0:00:01.00,0:00:09.00', String.raw`{\an7\p1\pos(0,0)}m 0 0 l 100 0 100 100{\p0}`],
    ['0:00:06.00,0:00:07.00', 'Not shown', 'Comment'],
    ['0:00:07.00,0:00:08.00', String.raw`{\k50}La {\k50}la`, 'Comment', 'karaoke'],
    ['0:00:07.00,0:00:07.50', String.raw`{\pos(9,9)}La`, 'Dialogue', 'fx'],
  );
  expect(await cuesIn(file)).toEqual([
    [1, 3, 'One here'],
    [4, 5.5, 'Yes, well, no'],
    [7, 8, 'La la'],
  ]);
});

test('an ASS file goes by its own Format, and a line that does not fit it is named', async () => {
  expect(await cuesIn('[Events]\nFormat: Start, End, Text\nDialogue: 0:00:01.5,0:00:03.00,One,\\ntwo')).toEqual([
    [1.5, 3, 'One, two'],
  ]);
  await expect(read(ass(['0:00:01.00,soon', 'Hello']))).rejects.toThrow('on line 10 are not valid');
  await expect(read(`${ass()}\nDialogue: 0,0:00:01.00,0:00:02.00,Hello`)).rejects.toThrow('line 10 has 4 fields');
});
