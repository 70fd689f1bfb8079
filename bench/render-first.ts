import { medianOf, openPieces, type Timing, timed } from './support/pieces.ts';

// A first render, with an empty cache and the output checks, against one ffmpeg graph at the same encoder settings.
const MOST = 1.15;
const pieces = await openPieces();
const kinds = {
  'hard cuts, 3-8 s': pieces.draw(30, 3, 8, 0),
  'hard cuts, 1-3 s': pieces.draw(30, 1, 3, 0),
  'dissolves, 3-8 s': pieces.draw(30, 3, 8, 0.5),
};

const rows = [];
for (const [name, piece] of Object.entries(kinds)) {
  const [ours, theirs]: [Timing[], Timing[]] = [[], []];
  for (let round = 0; round < pieces.rounds; round++) {
    await pieces.emptyCache();
    ours.push(await timed(() => pieces.greenlight(piece)));
    theirs.push(await timed(() => pieces.oneGraph(piece)));
  }
  await pieces.requireAlike();
  const [greenlight, graph] = [medianOf(ours, 'seconds'), medianOf(theirs, 'seconds')];
  const ratio = greenlight / graph;
  if (ratio > MOST) process.exitCode = 1;
  rows.push({
    piece: name,
    clips: piece.clips.length,
    'Greenlight, s': greenlight.toFixed(2),
    'one graph, s': graph.toFixed(2),
    [`ratio, at most ${MOST}`]: ratio.toFixed(2),
    'CPU ratio': (medianOf(ours, 'cpu') / medianOf(theirs, 'cpu')).toFixed(2),
  });
}
console.table(rows);
pieces.close();
