import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { toTicks } from '../../domain/time.ts';
import { clip, words } from '../support/timelines.ts';
import { openCuttingRoom } from './cutting-room.ts';

const room = openCuttingRoom();
const exported = async (tracks, format, canvas = {}) => readFile(await room.render(tracks, { format, canvas }), 'utf8');
const caption = { role: 'caption', position: 'bottom' };
const texts = [
  [words('A title', 0, 1)],
  [words('Fish & <b>chips</b>\n\n1 --> 2', 0.5, 1, caption), words('你好', 3661, 1.2, caption)],
];

test('captions are written as SubRip and WebVTT, and their text stays text', async () => {
  expect(await exported(texts, 'srt')).toBe(
    '1\n00:00:00,500 --> 00:00:01,500\nFish & <\u2060b>chips<\u2060/b>\n1 --\u2060> 2\n\n2\n01:01:01,000 --> 01:01:02,200\n你好\n\n',
  );
  expect(await exported(texts, 'vtt')).toBe(
    'WEBVTT\n\n1\n00:00:00.500 --> 00:00:01.500\nFish &amp; &lt;b&gt;chips&lt;/b&gt;\n1 --&gt; 2\n\n2\n01:01:01.000 --> 01:01:02.200\n你好\n\n',
  );
  await expect(exported([texts[0]], 'srt')).rejects.toThrow('There are no captions');
});

test('OpenTimelineIO holds the cut in frames: gaps, speed, transitions, sound, text and markers', async () => {
  const talk = await room.keep(room.video('talk.mp4', { seconds: 4 }));
  const second = clip(talk, 2, 1, {
    from: 2,
    speed: 2,
    muted: true,
    transition: { kind: 'dissolve', duration: toTicks(0.5) },
  });
  const markers = [{ id: 'marker', at: toTicks(2), label: 'Here' }];
  const { tracks } = JSON.parse(
    await exported([[clip(talk, 1, 1, { from: 0.5 }), second], texts[0]], 'otio', { markers }),
  );

  const outline = ({ OTIO_SCHEMA, source_range: range, in_offset, out_offset }) =>
    range
      ? [OTIO_SCHEMA, range.start_time.value, range.duration.value]
      : [OTIO_SCHEMA, in_offset.value, out_offset.value];
  const [picture, text, sound] = tracks.children;
  const cut = [
    ['Gap.1', 0, 30],
    ['Clip.2', 15, 30],
    ['Transition.1', 0, 15],
    ['Clip.2', 60, 30],
  ];
  expect(tracks.children.map(({ kind }) => kind)).toEqual(['Video', 'Video', 'Audio']);
  expect([picture, sound].map((track) => track.children.map(outline))).toEqual([cut, cut]);
  expect(picture.children[3].effects).toMatchObject([{ OTIO_SCHEMA: 'LinearTimeWarp.1', time_scalar: 2 }]);
  expect([picture, sound].map((track) => track.children[3].enabled)).toEqual([true, false]);
  expect(existsSync(fileURLToPath(picture.children[1].media_references.DEFAULT_MEDIA.target_url))).toBe(true);
  expect(text.children[0].media_references.DEFAULT_MEDIA.parameters.text).toBe('A title');
  expect(tracks.markers).toMatchObject([{ name: 'Here', marked_range: { start_time: { rate: 30, value: 60 } } }]);
});
