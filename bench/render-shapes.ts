import { inShape } from '../domain/tools/timeline/reshape.ts';
import { medianOf, openPieces, type Timing, timed } from './support/pieces.ts';

// One piece exported in three shapes, as a run's step does it, against three renders that each start with an empty cache.
const MOST = 0.8;
const SHAPES = ['16:9', '9:16', '1:1'];
const pieces = await openPieces();
await pieces.shootOnPhone();
const kinds = {
  "footage of the canvas's size": pieces.draw(15, 3, 8, 0),
  'larger, grainy footage, as from a phone': pieces.draw(15, 3, 8, 0, 'phone'),
};

const rows = [];
for (const [name, piece] of pieces.chosen(kinds)) {
  const timelines = SHAPES.map((shape) => inShape(pieces.timelineFor(piece), shape));
  async function renderTogether() {
    await pieces.emptyCache();
    for (const [at, timeline] of timelines.entries()) await pieces.render(timeline, timelines.slice(at + 1));
  }
  async function renderApart() {
    for (const timeline of timelines) {
      await pieces.emptyCache();
      await pieces.render(timeline);
    }
  }

  const [together, apart]: [Timing[], Timing[]] = [[], []];
  for (let round = 0; round < pieces.rounds; round++) {
    together.push(await timed(renderTogether));
    apart.push(await timed(renderApart));
  }
  const share = medianOf(together, 'seconds') / medianOf(apart, 'seconds');
  if (share > MOST) process.exitCode = 1;
  rows.push({
    piece: name,
    'together, s': medianOf(together, 'seconds').toFixed(2),
    'apart, s': medianOf(apart, 'seconds').toFixed(2),
    [`share of the time, at most ${MOST}`]: share.toFixed(2),
    'by CPU': (medianOf(together, 'cpu') / medianOf(apart, 'cpu')).toFixed(2),
  });
}
console.table(rows);
pieces.close();
