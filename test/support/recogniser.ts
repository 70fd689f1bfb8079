import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { execa } from 'execa';
import { findOrInstall, type ProgramSpec } from '../../stack/install.ts';

const POCKETSPHINX: ProgramSpec = {
  name: 'pocketsphinx_continuous',
  setting: 'POCKETSPHINX',
  packages: { apt: 'pocketsphinx pocketsphinx-en-us' },
  whyUnusable: async () => (existsSync('/usr/share/pocketsphinx/model/en-us') ? undefined : 'has no English model'),
};

/** What PocketSphinx hears in a 16 kHz mono WAV file, with its real times and its real mistakes. */
export async function recognise(wav) {
  // The narrower search takes half the time.
  const options = ['-time', 'yes', '-remove_silence', 'no', '-fwdflat', 'no', '-maxhmmpf', '3000'];
  const { stdout } = await execa(await findOrInstall(POCKETSPHINX, process.env), ['-infile', wav, ...options]);
  // A word's end is the start of its last 10 ms.
  return [...stdout.matchAll(/^([a-z][^ (]*)\S* ([\d.]+) ([\d.]+) /gm)].map(([, word, start, end]) => {
    return { word, start: Number(start), end: Number(end) + 0.01 };
  });
}

/** OpenAI's transcription route. `listen` gives the words of each file that is sent. */
export async function startSpeechServer(pathOf, listen = recognise) {
  const server = createServer(async (request, response) => {
    const form = await new Response(await buffer(request), { headers: request.headers }).formData();
    const wav = pathOf(`${randomUUID()}.wav`);
    await writeFile(wav, Buffer.from(await form.get('file').arrayBuffer()));
    const words = await listen(wav);
    const text = words.map(({ word }) => word).join(' ');
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ language: 'english', text, words }));
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    dropConnections: () => server.closeAllConnections(),
    close: () => server.close().closeAllConnections(),
  };
}
