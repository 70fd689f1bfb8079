import { medianOf, openPieces, type Timing, timed } from './support/pieces.ts';

// A first render, with an empty cache and the output checks, against one ffmpeg graph at the same encoder settings.
const pieces = await openPieces();
const kinds = {
  'hard cuts, 3-8 s': pieces.draw(30, 3, 8, 0),
  'hard cuts, 1-3 s': pieces.draw(30, 1, 3, 0),
  'dissolves, 3-8 s': pieces.draw(30, 3, 8, 0.5),
  'slides, 5-25 s': pieces.draw(80, 5, 25, 0, 'slides'),
  'slides with dissolves, 4-6 s': pieces.draw(30, 4, 6, 0.5, 'slides'),
  'a screen recording, 8-14 s': pieces.draw(40, 8, 14, 0, 'screens'),
};

const rows = [];
for (const [name, piece] of pieces.chosen(kinds)) {
  const [ours, theirs]: [Timing[], Timing[]] = [[], []];
  for (let round = 0; round < pieces.rounds; round++) {
    await pieces.emptyCache();
    ours.push(await timed(() => pieces.greenlight(piece)));
    theirs.push(await timed(() => pieces.oneGraph(piece)));
  }
  await pieces.requireAlike();
  const [ssim, graphSsim] = await pieces.ssims(piece);
  const [greenlight, graph] = [medianOf(ours, 'seconds'), medianOf(theirs, 'seconds')];
  rows.push({
    piece: name,
    clips: piece.clips.length,
    'Greenlight, s': greenlight.toFixed(2),
    'one graph, s': graph.toFixed(2),
    'times as fast': (graph / greenlight).toFixed(2),
    'by CPU': (medianOf(theirs, 'cpu') / medianOf(ours, 'cpu')).toFixed(2),
    SSIM: ssim?.toFixed(5),
    "the graph's": graphSsim?.toFixed(5),
    'times the size': pieces.sizeRatio().toFixed(2),
  });
}
console.table(rows);
pieces.close();
