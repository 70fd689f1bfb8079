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
  | { is: 'choice'; options: Pattern[][]; repeats: boolean };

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
    if (part === '(') return { is: 'choice', options: optionsUntil(')'), repeats: false };
    if (part === '[') {
      const options = optionsUntil(']');
      const repeats = parts[next - 1] === ']*';
      return { is: 'choice', options: repeats ? options : [...options, []], repeats };
    }
    const [, mark, field = '', rest = ''] = /^([{#])(\w*)[:=]([^}]+)/.exec(part) ?? [];
    if (mark === '{') return { is: 'slot', field, kind: rest };
    return mark ? { is: 'tag', field, value: rest } : { is: 'word', word: part };
  }

  return [{ is: 'choice', options: optionsUntil(undefined), repeats: false }];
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
  word(word: string, at: number): Reading[];
  slot(kind: string, at: number): Reading[];
}

/** Every way that the patterns fit the tokens from `from.end` on. */
export function match(patterns: Pattern[], reader: Reader, from: Reading<Fields>): Reading<Fields>[] {
  let readings = [from];
  for (const pattern of patterns) {
    if (readings.length === 0) break;
    readings = readings.flatMap((reading) => advance(pattern, reader, reading));
  }
  return readings;
}

function advance(pattern: Pattern, reader: Reader, sofar: Reading<Fields>): Reading<Fields>[] {
  if (pattern.is === 'choice') {
    const once = pattern.options.flatMap((option) => match(option, reader, sofar));
    if (!pattern.repeats) return once;
    return [sofar, ...once.filter(({ end }) => end > sofar.end).flatMap((each) => advance(pattern, reader, each))];
  }
  const field = pattern.is === 'word' ? '' : pattern.field;
  if (pattern.is === 'tag') {
    const clashes = field in sofar.value && sofar.value[field] !== pattern.value;
    return clashes ? [] : [{ ...sofar, value: { ...sofar.value, [field]: pattern.value } }];
  }
  // A field is filled once, so that "for 2 seconds for 5 seconds" cannot quietly lose one of them.
  if (field in sofar.value) return [];
  const found = pattern.is === 'word' ? reader.word(pattern.word, sofar.end) : reader.slot(pattern.kind, sofar.end);
  return found.map(({ end, value, doubt, fixes }) => ({
    end,
    value: field ? { ...sofar.value, [field]: value } : sofar.value,
    doubt: sofar.doubt + doubt,
    fixes: fixes.length ? [...sofar.fixes, ...fixes] : sofar.fixes,
  }));
}
