import { writeFile } from 'node:fs/promises';
import { made, toCard } from './inputs.ts';

export const needs = ['film', 'cast'];

export const pages = (used) => ({ film: [`/runs/${used.film}/film`, '.tile'], cast: ['/cast'] });

/** Two shots. */
const sceneOf = (number) =>
  `INT. ROOM ${number % 50} - DAY\n\nMaya opens door ${number}.\n\nMAYA\nIs anybody in this one?\n\nTOM\nOnly me. Try the next.\n`;

export function calls(used) {
  const { greenlight: user, finished, size, out } = used;
  const film = (more) => () => ({ run: used.film, ...more });
  const stops = { about: 'a fox', shots: 1, seconds: 1, resolution: 72, music: false, stops: ['keyframes'] };
  const stopped = () => finished({ steps: [{ tool: 'film.produce', input: { ...stops, narration: false } }] });
  const request = 'film this screenplay';
  async function screenplay() {
    const path = out('fountain');
    await writeFile(path, Array.from({ length: size.scenes }, (_, index) => sceneOf(index)).join('\n'));
    return { path, refs: (await user.importFiles({ paths: [path] })).map(({ id }) => id) };
  }

  return {
    listFilms: [{}, () => ['film', 'list']],
    getFilm: [film(), ({ run }) => ['film', 'show', run]],
    exportContactSheet: [
      () => ({ run: used.film, out: out('png') }),
      (input) => ['film', 'sheet', input.run, '--out', input.out],
    ],
    redoTake: [film({ shot: 1 })],
    chooseTake: [film({ shot: 1, take: 1 })],
    'plan a screenplay': [
      screenplay,
      ({ path }) => ['plan', request, '--ref', path],
      (client, { refs }) => toCard(client, { request, refs }),
    ],
    'plan deliverables': [{ request: 'make the film square' }, ({ request }) => ['plan', request], toCard],
    continueFilm: [async () => ({ ...(await stopped()), stage: 'keyframes' })],
    putCharacter: [{ name: 'Maya', look: 'A red scarf' }, () => ['cast', 'set', 'Maya', '--look', 'A red scarf']],
    listCharacters: [{}, () => ['cast']],
    putPlace: [{ name: 'Bakery', look: 'Blue tiles' }, () => ['places', 'set', 'Bakery', '--look', 'Blue tiles']],
    listPlaces: [{}, () => ['places']],
    listFilmVoices: [{}, () => ['voices']],
    previewVoice: [{ voice: 'Sal', model: 'draft/voice' }],
    deleteCharacter: [
      made(
        (name) => user.putCharacter({ name }),
        (name) => ({ name }),
      ),
    ],
    deletePlace: [
      made(
        (name) => user.putPlace({ name }),
        (name) => ({ name }),
      ),
    ],
  };
}
