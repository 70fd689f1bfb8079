import { parseArgs } from 'node:util';
import { DRAFT_MODELS } from '../domain/purchases/draft-models.ts';
import { contextOf, play } from '../test/support/rehearsal.ts';

// From a screenplay's text to its priced film, at two sizes a factor of ten apart. In processor time.
const { values } = parseArgs({ options: { shots: { type: 'string', default: '2000' } } });
const context = contextOf('', { catalogue: { models: DRAFT_MODELS, unavailable: {} } });

const sceneOf = (number: number) =>
  `INT. ROOM ${number % 50} - DAY\n\nMaya, 30s, opens door ${number}.\n\nMAYA\n(quietly)\nIs anybody in this one?\n\nTOM\nOnly me. Try the next.\n`;

function readingTime(shots: number): number {
  const script = Array.from({ length: shots / 2 }, (_, index) => sceneOf(index)).join('\n');
  const before = process.cpuUsage();
  const { problems } = play([{ tool: 'film.produce', input: { script } }], context);
  const { user, system } = process.cpuUsage(before);
  if (problems[0]) throw problems[0].refusal;
  return (user + system) / 1000;
}

const large = Number(values.shots);
// The first round only warms the compiler.
readingTime(large / 10);
for (const shots of [large / 10, large]) console.log(`${shots} shots: ${readingTime(shots).toFixed(0)} ms`);
