import { Context } from '@temporalio/activity';
import { range } from 'd3-array';
import { languageModel } from '../../adapters/llm/ask.ts';
import { REEL_SHOTS } from '../../adapters/llm/director.ts';
import { translateOnModel } from '../../adapters/llm/translator.ts';
import { Refusal } from '../../domain/errors.ts';
import type { Language } from '../../domain/films/brief.ts';
import { languageName, languagesOf, textsOf, translationOf, withTranslations } from '../../domain/films/languages.ts';
import type { FilmRef } from '../../domain/films/progress.ts';
import { type Film, lockFilm, rewriteShot, type ShotRow, shotsOf } from '../../store/films/films.ts';
import { recordEvent, reportProgress } from '../../store/runs/record.ts';
import type { Services } from '../services.ts';

/** What the model makes of the texts that have no translation yet, by text. */
async function fromModel(
  { db, env }: Services,
  { run, step }: FilmRef,
  film: Film,
  language: Language,
  rows: ShotRow[],
) {
  const missing = rows.flatMap(({ shot }) =>
    textsOf(shot)
      .map((text, index) => ({ text, speaker: shot.lines[index]?.speaker }))
      .filter(({ text }) => !translationOf(shot, language, text)),
  );
  if (missing.length === 0 || !film.brief.deliver?.byModel) return new Map<string, string>();
  const into = languageName(language.code) ?? language.code;
  const model = languageModel(env);
  if (!model)
    throw new Refusal('configuration', `The worker no longer has a language model to translate into ${into}.`);

  await reportProgress(db, run, step, `Translating into ${into}`);
  const wanted = { title: film.head.title, into, texts: missing };
  const { value, failure, usage } = await translateOnModel(model, wanted, Context.current().cancellationSignal);
  await recordEvent(db, run, 'model_called', { step, role: 'translator', ...usage });
  if (failure)
    throw new Refusal(
      'configuration',
      `The film could not be translated into ${into}, so nothing was bought. ${failure.reason}`,
    );
  return new Map(missing.map(({ text }, index) => [text, value.translations[index] ?? text]));
}

/** Gives each shot its translations before anything is bought. They are stored a reel at a time, so a retry goes on from there. */
export async function translateShots(services: Services, ref: FilmRef, film: Film, shotCount: number): Promise<void> {
  const { db } = services;
  for (const language of languagesOf(film.brief)) {
    for (const from of range(1, shotCount + 1, REEL_SHOTS)) {
      const rows = await shotsOf(db, film.id, from, from + REEL_SHOTS - 1);
      const written = await fromModel(services, ref, film, language, rows);
      await db.transaction(async (tx) => {
        // An attempt that was given up for lost must not change lines that are already ordered.
        if ((await lockFilm(tx, film.id)).approved) return;
        for (const { number, shot } of rows) {
          const pairs = textsOf(shot).map((text) => [text, translationOf(shot, language, text) ?? written.get(text)]);
          const words = Object.fromEntries(pairs.filter(([, translation]) => translation));
          await rewriteShot(tx, film.id, number, withTranslations(shot, language.code, words));
        }
      });
    }
  }
}
