/**
 * The notation that phrases are written in:
 *
 *   cut out            these words, in order
 *   (cut|take out)     one of these
 *   [the]              this, or nothing
 *   [a|b|c]*           any of these, in any order
 *   {length:seconds}   a slot: fills the field `length` with a value of the kind `seconds`
 *   #side=top          fills the field `side` with "top"
 */
export type Pattern =
  | { is: 'word'; word: string }
  | { is: 'slot'; field: string; kind: string }
  | { is: 'tag'; field: string; value: string }
  | Choice;

interface Choice {
  is: 'choice';
  options: Pattern[][];
  repeats: boolean;
  /** The words that it can start with; undefined if it can start with a slot, or be skipped. */
  firsts?: Set<string>;
}

function choice(options: Pattern[][], repeats = false): Choice {
  const starts = options.map(([first]) =>
    first?.is === 'word' ? [first.word] : first?.is === 'choice' && first.firsts ? [...first.firsts] : undefined,
  );
  const firsts = !repeats && starts.every((words) => words !== undefined) ? new Set(starts.flat()) : undefined;
  return { is: 'choice', options, repeats, firsts };
}

export function compile(source: string): Pattern[] {
  const parts = source.match(/\{[^}]*\}|\]\*|[()[\]|]|[^\s()[\]|{]+/g) ?? [];
  let next = 0;

  function optionsUntil(closer: string | undefined): Pattern[][] {
    const options: Pattern[][] = [[]];
    for (let part = parts[next++]; part?.[0] !== closer; part = parts[next++]) {
      if (part === undefined || /^[)\]]/.test(part)) throw new Error(`Unbalanced brackets in the phrase: ${source}`);
      if (part === '|') options.push([]);
      else options.at(-1)?.push(element(part));
    }
    return options;
  }

  function element(part: string): Pattern {
    if (part === '(') return choice(optionsUntil(')'));
    if (part === '[') {
      const options = optionsUntil(']');
      const repeats = parts[next - 1] === ']*';
      return choice([[choice(options)], ...(repeats ? [] : [[]])], repeats);
    }
    const [, mark, field = '', rest = ''] = /^([{#])(\w*)[:=]([^}]+)/.exec(part) ?? [];
    if (mark === '{') return { is: 'slot', field, kind: rest };
    return mark ? { is: 'tag', field, value: rest } : { is: 'word', word: part };
  }

  return [choice(optionsUntil(undefined))];
}

export const wordsIn = (patterns: Pattern[]): string[] =>
  patterns.flatMap((each) => {
    if (each.is === 'choice') return each.options.flatMap(wordsIn);
    return each.is === 'word' ? [each.word] : [];
  });

/** One way to read some tokens. Of several, the one with the least doubt wins. */
export interface Reading<Value = unknown> {
  /** The first token that it did not use. */
  end: number;
  value: Value;
  /** How many words were taken on trust: free text, and slips put right. */
  doubt: number;
  /** The slips, as typed and as read. */
  fixes: [string, string][];
}

export type Fields = Record<string, unknown>;

export interface Reader {
  /** The words that can be read at a token. */
  words(at: number): Reading<string>[];
  slot(kind: string, at: number): Reading[];
}

/** Every way that the patterns fit the tokens from `from.end` on. Hundreds are tried on each clause, so it loops. */
export function match(patterns: Pattern[], reader: Reader, from: Reading<Fields>): Reading<Fields>[] {
  let readings = [from];
  for (const pattern of patterns) {
    const next: Reading<Fields>[] = [];
    for (const reading of readings) advance(pattern, reader, reading, next);
    if (next.length === 0) return next;
    readings = next;
  }
  return readings;
}

function advance(pattern: Pattern, reader: Reader, sofar: Reading<Fields>, found: Reading<Fields>[]): void {
  switch (pattern.is) {
    case 'word':
      for (const word of reader.words(sofar.end)) if (word.value === pattern.word) found.push(extended(sofar, word));
      return;
    case 'slot':
      // A field is filled once, so that "for 2 seconds for 5 seconds" cannot quietly lose one of them.
      if (pattern.field in sofar.value) return;
      for (const filling of reader.slot(pattern.kind, sofar.end)) found.push(extended(sofar, filling, pattern.field));
      return;
    case 'tag':
      if ((sofar.value[pattern.field] ?? pattern.value) !== pattern.value) return;
      found.push({ ...sofar, value: { ...sofar.value, [pattern.field]: pattern.value } });
      return;
    case 'choice': {
      const { options, repeats, firsts } = pattern;
      if (firsts && !reader.words(sofar.end).some(({ value }) => firsts.has(value))) return;
      if (repeats) found.push(sofar);
      for (const option of options) {
        for (const reading of match(option, reader, sofar)) {
          if (!repeats) found.push(reading);
          else if (reading.end > sofar.end) advance(pattern, reader, reading, found);
        }
      }
    }
  }
}

const extended = (sofar: Reading<Fields>, { end, value, doubt, fixes }: Reading, field = ''): Reading<Fields> => ({
  end,
  value: field ? { ...sofar.value, [field]: value } : sofar.value,
  doubt: sofar.doubt + doubt,
  fixes: fixes.length ? [...sofar.fixes, ...fixes] : sofar.fixes,
});
