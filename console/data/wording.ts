// Messages are shared with the command line, and mark what is its own: a command is a noun in backticks, and an option
// is an aside in brackets. Only those marks and ids are replaced here, so a message may be reworded freely.

/** Where the console does what a command does, by the command's first one or two words. Null is nowhere. */
const PLACES: Record<string, string | null> = {
  'account connect': 'Settings › Accounts',
  brand: 'Settings › Brand',
  cancel: 'the run’s Stop button',
  cast: 'Cast',
  'credits grant': 'Settings › Add credits',
  knowledge: 'Settings › Knowledge',
  models: 'Settings › Providers',
  'models price': null,
  places: 'Cast › Places',
  'plugin list': 'Settings › Plugins',
  'project restore': 'the project’s History',
  'provider connect': 'Settings › Providers',
  'provider voices': 'Cast › Voices',
  retry: 'that run’s Retry button',
  run: 'the agent',
  'schedule update': 'Change, under Terms',
  show: 'Runs',
  'spend resume': 'Spend › Resume spending',
  'template list': 'Templates',
  transcript: 'the project’s transcript',
  undo: 'the Undo button under a turn',
  voices: 'Cast › Voices',
};

function placeOf(command: string): string {
  const [first = '', second] = command.split(' ');
  const name = [`${first} ${second}`, first].find((each) => Object.hasOwn(PLACES, each));
  return (name && PLACES[name]) ?? `“greenlight ${command}” in a terminal`;
}

/** A message from the server, with the console's own places for its commands, and without its options and ids. */
export const inConsoleWords = (message: string): string =>
  message
    .replace(/`greenlight ([^`]+)`/g, (_, command) => placeOf(command))
    .replace(/ \(--[a-z][^)]*\)/g, '')
    .replace(/(?<!")\brun_[\da-f]{20}\b/g, 'another run')
    .replace(/ "?(rule|asset|schedule)_[\da-f]{20}\b"?/g, '');

/** What a message calls a field that no form has labelled: `monthlyCap` is "Monthly cap". */
export const labelOfField = (field: string): string =>
  (field.split('.').findLast((part) => /\D/.test(part)) ?? field)
    .replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
    .replace(/^./, (first) => first.toUpperCase());
