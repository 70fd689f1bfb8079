import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { median } from 'd3-array';
import { execa } from 'execa';
import { afterAll, expect, inject, onTestFinished, test, vi } from 'vitest';
import { builtFile } from '../../stack/paths.ts';
import { startWorker } from '../../worker/worker.ts';
import { openMediaKit } from '../support/media.ts';
import { recognise, startSpeechServer } from '../support/recogniser.ts';
import { openStudio } from '../support/studio.ts';

const { programs } = inject('settings');
const kit = openMediaKit(programs);
let listen = recognise;
const server = await startSpeechServer(kit.pathOf, (wav) => listen(wav));
const studio = await openStudio({ GREENLIGHT_TRANSCRIBE_URL: server.url });
const user = await studio.workspace();
afterAll(() => Promise.all([studio.close(), server.close()]).then(kit.close));

const SCRIPT = 'People often ask me why the bread tastes different in winter when nothing has changed';
const speech = kit.pathOf('speech.wav');
await execa(programs.flite, ['-voice', 'rms', '-t', SCRIPT, '-o', speech]);

async function heardIn(project) {
  const [out, mono] = [kit.pathOf(`${project}.wav`), kit.pathOf(`${project}-mono.wav`)];
  await user.exportProject({ project, out });
  await execa(programs.ffmpeg, ['-i', out, '-ar', '16000', '-ac', '1', '-fflags', '+bitexact', mono]);
  const samples = new Int16Array(new Uint8Array(readFileSync(mono)).buffer, 44);
  return { text: (await recognise(mono)).map(({ word }) => word).join(' '), samples };
}

/** How much of the sound in a range is a tone of 1 kHz. */
function toneShare(samples, { start, end }) {
  const part = [...samples.subarray(start * 16_000, end * 16_000)];
  const along = (wave) => part.reduce((sum, sample, at) => sum + sample * wave((2 * Math.PI * at) / 16), 0);
  return (
    (2 * (along(Math.sin) ** 2 + along(Math.cos) ** 2)) / part.length / part.reduce((sum, each) => sum + each ** 2, 0)
  );
}

test('speech that a real recogniser heard is cut, bleeped, corrected, searched and exported', async () => {
  const project = 'heard';
  const run = await user.finish('caption it, cut "often" and bleep "winter"', {
    project,
    media: await user.imported(speech),
  });
  expect([run.status, run.plan.changes[1]]).toEqual(['completed', expect.stringMatching(/^Cut 1 word.*"often"/)]);

  const { places } = await user.searchTranscript({ project, query: 'bleep' });
  const { text, samples } = await heardIn(project);
  expect(text).toMatch(/^people ask me why .* nothing has changed$/);
  expect(text).not.toMatch(/often|winter/);
  expect(toneShare(samples, places[0])).toBeGreaterThan(0.98);

  await user.correctTranscript({ project, says: 'people', text: 'Customers' });
  await user.exportTranscript({ project, out: kit.pathOf('heard.txt') });
  await user.exportProject({ project, out: kit.pathOf('heard.srt') });
  for (const file of ['heard.txt', 'heard.srt'])
    expect(readFileSync(kit.pathOf(file), 'utf8')).toMatch(/Customers ask me.*\[bleep\]/s);
  expect((await user.getTranscript({ project, revision: 1 })).text).toMatch(/^people often ask/);
});

test('the words of one long cue are timed by their sound, so that cutting one leaves its neighbours whole', async () => {
  const [project, subtitles] = ['subtitled', kit.pathOf('speech.srt')];
  const expected = await recognise(speech);
  writeFileSync(subtitles, `1\n00:00:00,000 --> 00:00:0${Math.ceil(expected.at(-1).end)},000\n${SCRIPT}\n`);
  await user.putProject({ project, media: await user.imported(speech, subtitles) });
  expect((await user.getTranscript({ project })).complete).toBe(false);

  const { words } = await user.transcribeProject({ project });
  expect(words.map(({ text }) => text.toLowerCase())).toEqual(expected.map(({ word }) => word));
  const errors = words.flatMap((word, index) =>
    ['start', 'end'].map((edge) => Math.abs(word[edge] - expected[index][edge])),
  );
  expect(median(errors)).toBeLessThan(0.03);

  await user.finish('cut "often"', { project });
  expect((await heardIn(project)).text).toBe(SCRIPT.toLowerCase().replace('often ', ''));
  await expect(user.exportTranscript({ project, out: subtitles })).rejects.toThrow('one of the inputs');
});

test('a long recording is heard in chunks, and none is sent again after the work breaks off', async () => {
  const sound = "sine=r=8000,volume=0:enable='between(t,570,572)'";
  const media = await user.imported(await kit.audio('long.wav', { seconds: 610, sound }));
  const minutes = [];
  listen = async (wav) => {
    minutes.push(Math.round(statSync(wav).size / 32_000 / 60));
    if (minutes.length === 2) server.dropConnections();
    return [{ word: `part${minutes.length}`, start: 2, end: 2.4 }];
  };
  const run = await user.plan('caption it', { project: 'long', media });

  expect([minutes, (await user.getTranscript({ project: 'long' })).text]).toEqual([[10, 1, 1], 'part1 part3']);
  expect(JSON.stringify(await user.getRecord({ run: run.id }))).toContain('part 2 of 2');
  expect(await studio.db.rows`select kind from analyses where kind like 'chunk %'`).toEqual([]);
});

test('two workers hear the chunks of a long recording at the same time, each once', async () => {
  const sound = "sine=f=300:r=8000,volume=0:enable='between(t,570,572)'";
  const media = await user.imported(await kit.audio('longer.wav', { seconds: 610, sound }));
  const second = await startWorker(studio.settings, builtFile('workflows.js'), { mediaOnly: true });
  onTestFinished(second.stop);
  const minutes = [];
  listen = async (wav) => {
    const length = Math.round(statSync(wav).size / 32_000 / 60);
    minutes.push(length);
    await vi.waitUntil(() => minutes.length === 2, { timeout: 60_000 });
    return [{ word: `of${length}`, start: 2, end: 2.4 }];
  };
  await user.putProject({ project: 'shared', media });
  expect([(await user.transcribeProject({ project: 'shared' })).text, minutes.length]).toEqual(['of10 of1', 2]);
});
