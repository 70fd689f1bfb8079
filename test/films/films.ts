import { expect } from 'vitest';

/** A step for a tiny film. Stock narration and music are left out unless asked for. */
export const tinyFilm = (input) => [
  {
    tool: 'film.produce',
    input: { about: 'our new bakery', resolution: 72, narration: false, music: false, ...input },
  },
];

/** A script of silent shots, each with its own picture, so that a fault can be aimed at one. */
export const shotList = (...pictures) => pictures.map((picture, index) => `Shot ${index + 1}: ${picture}`).join('\n');

export const answer = (greenlight, run, reply) =>
  greenlight.answerQuestion({ run: run.id, questionId: run.question.id, ...reply });

export async function statusesOf(greenlight, run) {
  return (await greenlight.getFilm({ run: run.id })).shots.map(({ status }) => status);
}

export async function expectSoundBooks(greenlight, run) {
  expect(await greenlight.getCredits()).toMatchObject({ held: 0 });
  expect(run.spent).toBeLessThanOrEqual(run.plan.cost.high);
  expect(await greenlight.verify()).toEqual({ ok: true, problems: [] });
}
