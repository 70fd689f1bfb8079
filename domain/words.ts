/** "1 clip", "3,000 clips". Small whole numbers do without a locale, which takes a command 20 ms to load. */
export const count = (amount: number, noun: string): string =>
  `${/^\d{1,3}$/.test(`${amount}`) ? amount : amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;

/** A person's own text inside one of our sentences: on one line, and cut short. */
export function quoted(text: string, most = 60): string {
  const characters = [...text.replace(/\s+/g, ' ').trim()];
  return `"${characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : characters.join('')}"`;
}

/** A person's own text inside a command that we suggest, which may get pasted into a shell. */
export const shellWord = (text: string) => (/^\w[\w.-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** For the command line and the console alike. */
export const failoverInWords = ({ model, insteadOf, reason }: Record<'model' | 'insteadOf' | 'reason', string>) =>
  `Moved on to ${model}, in place of ${insteadOf}. ${reason}`;

/** On the high side for English, and near enough for other scripts and for ids. */
export const tokensIn = (value: unknown): number =>
  Math.ceil(new TextEncoder().encode(JSON.stringify(value)).length / 3);

/** "A", "A and B", "A, B and C". Past `most`, the rest are counted. */
export function listed(items: readonly string[], most = 5): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : (shown[0] ?? '');
}

export const capitalised = (text: string): string =>
  text.replace(/^\p{Ll}(?!\p{Lu})/u, (letter) => letter.toUpperCase());

/** Cut between words, with an ellipsis. */
export function truncated(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const wholeWords = text.slice(0, maxLength - 1).replace(/\s+\S*$/, '');
  return `${wholeWords.toWellFormed()}…`;
}
