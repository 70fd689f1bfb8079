// The API's messages are written for the command line too. These give the console's own way to do the same.

/** By the first one or two words of a command. */
const PLACES: Record<string, string> = {
  'account connect': 'Settings › Accounts',
  'provider connect': 'Settings › Providers',
  'models prefer': 'Settings › Providers',
  'template list': 'Templates',
  'plugin list': 'Settings › Plugins',
  knowledge: 'Settings › Knowledge',
  'credits grant': 'Settings › Add credits',
  'spend resume': 'Spend › Resume spending',
  'schedule update': 'Change, under Terms',
  'project restore': 'the project’s History',
  cancel: 'the run’s Stop button',
  retry: 'that run’s Retry button',
  undo: 'the Undo button under a turn',
  run: 'the agent',
};
const FOR_OPERATORS = ['up', 'credits reconcile', 'models price'];

/** In backticks, or bare at the end of a message. */
const COMMAND = /(: )?(?:`greenlight ([^`]+)`|(?<=: )greenlight ([a-z].*))/;

function withoutCommand(sentence: string): string {
  const match = COMMAND.exec(sentence);
  if (!match) return sentence;
  const [whole, colon, inBackticks, bare] = match;
  const words = (inBackticks ?? bare ?? '').split(' ');
  const names = [words.slice(0, 2).join(' '), words[0] as string];
  const place = names.map((name) => PLACES[name]).find(Boolean);
  const before = sentence.slice(0, match.index);
  if (names.some((name) => FOR_OPERATORS.includes(name)))
    return colon ? `${before}: ask an operator.` : 'An operator can put this right.';
  if (colon) return place ? `${before}: use ${place}.` : `${before}.`;
  return place
    ? withoutCommand(before.replace(/\brun $/, 'use ') + place + sentence.slice(match.index + whole.length))
    : '';
}

const REWORDINGS: [RegExp, string][] = [
  [/ \(--[a-z][^)]*\)/g, ''],
  [/, as --ref FILE/g, ''],
  [/ with --ref( or --media)?/g, ' with the paperclip'],
  [/, or see `greenlight [^`]+`/g, ''],
  [/^Step \d+ \([a-z]+\.\w+\): /g, ''],
  [/\brun_[\da-f]{20}\b/g, 'another run'],
  [/ "?(rule|asset|schedule)_[\da-f]{20}\b"?/g, ''],
];

/** A message from the server, with no terminal command, option or id in it. */
export const inConsoleWords = (message: string): string =>
  REWORDINGS.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), message)
    .split(/(?<=\.) /)
    .map(withoutCommand)
    .filter(Boolean)
    .join(' ');

/** What a message calls a field that no form has labelled: `monthlyCap` is "Monthly cap". */
export const labelOfField = (field: string): string =>
  (field.split('.').findLast((part) => /\D/.test(part)) ?? field)
    .replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
    .replace(/^./, (first) => first.toUpperCase());
