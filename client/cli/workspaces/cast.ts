import type { Command } from 'commander';
import { quoted } from '../../../domain/words.ts';
import type { Greenlight, ResultOf } from '../../sdk.ts';
import { importFiles } from '../input.ts';
import { collect, subcommand, withApproval } from '../options.ts';
import { onTerminal, table } from '../output.ts';
import { actAndDrive } from '../runs/drive.ts';
import { printOperation, printResult } from '../session.ts';

const castTable = (cast: ResultOf<'listCharacters'>) =>
  table(
    ['NAME', 'VOICE', 'PICTURES', 'LOOK'],
    cast.map(({ name, voice, pictures, look }) => [name, voice ?? '', pictures.length, look]),
    'There is no cast. Try `greenlight cast set NAME --look TEXT`.',
  );

const placeTable = (places: ResultOf<'listPlaces'>) =>
  table(
    ['NAME', 'AMBIENCE', 'PICTURES', 'LOOK'],
    places.map(({ name, ambience, pictures, look }) => [name, ambience ?? '', pictures.length, look]),
    'No place is kept. Try `greenlight places set NAME --look TEXT`.',
  );

const setCommand = (group: Command, what: string) =>
  subcommand(group, 'set <name>', `add a ${what}, or change the parts that are given; an empty value clears one`)
    .option('--look <text>', 'enough to draw it the same way every time')
    .option('--picture <file>', 'a reference picture, up to four; they replace any earlier ones', collect);

const picturesFrom = async (greenlight: Greenlight, paths?: string[]) =>
  paths && importFiles(greenlight, paths.filter(Boolean));
const orCleared = (value?: string) => (value === '' ? null : value);

export function addCastCommands(program: Command): void {
  const cast = subcommand(program, 'cast', 'list, set or remove the characters that films share').action(() =>
    printOperation('listCharacters', {}, castTable),
  );
  setCommand(cast, 'character')
    .option('--voice <voice>', 'a name from `voices`, a description such as "female, British", or both')
    .action((name, { look, picture, voice }) =>
      printResult(
        async (greenlight) =>
          greenlight.putCharacter({
            name,
            look,
            voice: orCleared(voice),
            pictures: await picturesFrom(greenlight, picture),
          }),
        (saved) => castTable([saved]),
      ),
    );
  subcommand(cast, 'remove <name>', 'take a character out of the cast').action((name) =>
    printOperation('deleteCharacter', { name }, () => [`Removed ${quoted(name)}.`]),
  );

  const places = subcommand(program, 'places', 'list, set or remove the places that films share').action(() =>
    printOperation('listPlaces', {}, placeTable),
  );
  setCommand(places, 'place')
    .option('--ambience <text>', 'what is heard there, such as "distant traffic, birds"')
    .action((name, { look, picture, ambience }) =>
      printResult(
        async (greenlight) =>
          greenlight.putPlace({
            name,
            look,
            ambience: orCleared(ambience),
            pictures: await picturesFrom(greenlight, picture),
          }),
        (saved) => placeTable([saved]),
      ),
    );
  subcommand(places, 'remove <name>', 'stop keeping a place').action((name) =>
    printOperation('deletePlace', { name }, () => [`Removed ${quoted(name)}.`]),
  );

  const voices = subcommand(program, 'voices [model]', "list a voice model's voices, or hear one").action((model) =>
    printOperation('listFilmVoices', { model }, (listed) =>
      table(
        [`VOICE OF ${listed.model}`, 'SOUNDS'],
        listed.voices.map(({ name, sounds }) => [name, sounds]),
        `${listed.model} lists no voices. Name one of its own, or add the model again with a list of \`voices\`.`,
      ),
    ),
  );
  withApproval(subcommand(voices, 'hear <voice>', 'buy one short line in a voice, a description or a character'))
    .option('--text <words>', 'what it says')
    .option('--model <id>', 'a voice model other than the default')
    .action((voice, { text, model, ...drive }) =>
      actAndDrive({ ...drive, prompts: onTerminal && !drive.detach }, [], (greenlight) =>
        greenlight.previewVoice({ voice, text, model }),
      ),
    );
}
