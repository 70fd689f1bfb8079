import { refuse } from '../errors.ts';
import { count, quoted } from '../words.ts';
import type { Shot } from './board.ts';
import type { FilmBrief, Language } from './brief.ts';

/** In English. Undefined for a code that stands for no language. */
export const languageName = (code: string): string | undefined =>
  new Intl.DisplayNames('en', { type: 'language', fallback: 'none' }).of(code);

export const languagesOf = ({ deliver }: FilmBrief): Language[] => deliver?.languages ?? [];

/** All that a shot says or shows in words. */
export const textsOf = ({ lines, title, onScreenText = '' }: Shot): string[] =>
  [...lines.map(({ text }) => text), title, onScreenText].filter(Boolean);

const lookUp = (words: Record<string, string> = {}, text: string) =>
  Object.hasOwn(words, text) ? words[text] : undefined;

export const translationOf = (shot: Shot, { code, words }: Language, text: string): string | undefined =>
  lookUp(shot.translations?.[code], text) ?? lookUp(words, text);

export const withTranslations = (shot: Shot, code: string, words: Record<string, string>): Shot => ({
  ...shot,
  translations: { ...shot.translations, [code]: { ...shot.translations?.[code], ...words } },
});

/** Words that have no translation stay as they are. */
export function shotIn(language: Language, shot: Shot): Shot {
  const translated = (text: string) => translationOf(shot, language, text) ?? text;
  return {
    ...shot,
    lines: shot.lines.map((line) => ({ ...line, text: translated(line.text) })),
    title: translated(shot.title),
    onScreenText: shot.onScreenText && translated(shot.onScreenText),
  };
}

/** With no model to translate, every line needs a translation of the person's own. */
export function requireTranslatable(brief: FilmBrief, shots: Shot[]): void {
  for (const language of brief.deliver?.byModel ? [] : languagesOf(brief)) {
    const name = languageName(language.code);
    const missing = shots.flatMap((shot) => shot.lines.filter(({ text }) => !translationOf(shot, language, text)));
    const hasAny = language.words || shots.some(({ translations }) => translations?.[language.code]);
    if (!hasAny) {
      const file = `your own translation attached as ${language.code}.json (--ref)`;
      refuse(
        `A ${name} version needs a language model (set OPENAI_API_KEY), or ${file}. \`greenlight film lines RUN\` lists a film's words.`,
      );
    }
    if (missing[0])
      refuse(
        `The ${name} translation lacks ${count(missing.length, 'line')}, starting with ${quoted(missing[0].text, 100)}.`,
      );
  }
}
