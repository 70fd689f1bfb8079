/**
 * The notation that phrases are written in:
 *
 *   cut out            these words, in order
 *   (cut|take out)     one of these
 *   [the]              this, or nothing
 *   [a|b|c]*           any of these, in any order
 *   {length:seconds}   a slot: fills the field `length` with a value of the kind `seconds`
 *   #side=top          fills the field `side` with "top"
 *   #penalty=0.5       in a slot's phrase, makes this match lose to others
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

/** One way that a pattern fits some tokens. Of several, the one with the lowest penalty wins. */
export interface Match<Value = unknown> {
  /** The first token that it did not use. */
  end: number;
  value: Value;
  /** Grows with each word that was taken on trust: free text, and corrected typos. */
  penalty: number;
  /** Each corrected typo, as typed and as read. */
  corrections: [string, string][];
}

export type Fields = Record<string, unknown>;

export interface Matcher {
  /** The words that the token at an index can be: itself, and what it may be a typo of. */
  words(at: number): Match<string>[];
  slot(kind: string, at: number): Match[];
}

/** Every way that the patterns fit the tokens from `from.end` on. It uses plain loops because it is the hot path. */
export function matchPatterns(patterns: Pattern[], matcher: Matcher, from: Match<Fields>): Match<Fields>[] {
  let matches = [from];
  for (const pattern of patterns) {
    const next: Match<Fields>[] = [];
    for (const match of matches) advance(pattern, matcher, match, next);
    if (next.length === 0) return next;
    matches = next;
  }
  return matches;
}

function advance(pattern: Pattern, matcher: Matcher, soFar: Match<Fields>, found: Match<Fields>[]): void {
  switch (pattern.is) {
    case 'word':
      for (const word of matcher.words(soFar.end)) if (word.value === pattern.word) found.push(extended(soFar, word));
      return;
    case 'slot':
      // A field is filled once, so that "for 2 seconds for 5 seconds" cannot quietly lose one of them.
      if (pattern.field in soFar.value) return;
      for (const filling of matcher.slot(pattern.kind, soFar.end)) found.push(extended(soFar, filling, pattern.field));
      return;
    case 'tag':
      if ((soFar.value[pattern.field] ?? pattern.value) !== pattern.value) return;
      found.push({ ...soFar, value: { ...soFar.value, [pattern.field]: pattern.value } });
      return;
    case 'choice': {
      const { options, repeats, firsts } = pattern;
      if (firsts && !matcher.words(soFar.end).some(({ value }) => firsts.has(value))) return;
      if (repeats) found.push(soFar);
      for (const option of options) {
        for (const match of matchPatterns(option, matcher, soFar)) {
          if (!repeats) found.push(match);
          else if (match.end > soFar.end) advance(pattern, matcher, match, found);
        }
      }
    }
  }
}

const extended = (soFar: Match<Fields>, { end, value, penalty, corrections }: Match, field = ''): Match<Fields> => ({
  end,
  value: field ? { ...soFar.value, [field]: value } : soFar.value,
  penalty: soFar.penalty + penalty,
  corrections: corrections.length ? [...soFar.corrections, ...corrections] : soFar.corrections,
});
