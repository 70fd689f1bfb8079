import { min } from 'd3-array';
import { medianOf, openPieces, type Piece, type Timing, timed } from './support/pieces.ts';

// A render after one change to a 2-minute piece, against the one ffmpeg graph that must encode it all again.
const LEAST = 4;
const CHANGES_A_ROUND = 3;
const pieces = await openPieces();

const CHANGES: Record<string, (piece: Piece) => Piece> = {
  'trim one clip': (piece) => {
    const chosen = Math.floor(pieces.random() * piece.clips.length);
    return {
      ...piece,
      clips: piece.clips.map((clip, index) => (index === chosen ? { ...clip, seconds: clip.seconds - 0.2 } : clip)),
    };
  },
  'reword the title': (piece) => ({ ...piece, title: `${piece.title}!` }),
};

const rows = [];
for (const dissolve of [0, 0.5]) {
  let piece = pieces.draw(120, 4, 12, dissolve);
  await pieces.greenlight(piece);
  const times = new Map(Object.keys(CHANGES).map((name) => [name, [] as Timing[]]));
  const theirs: Timing[] = [];
  for (let round = 0; round < pieces.rounds; round++) {
    for (const [name, change] of Array(CHANGES_A_ROUND).fill(Object.entries(CHANGES)).flat()) {
      piece = change(piece);
      times.get(name)?.push(await timed(() => pieces.greenlight(piece)));
    }
    theirs.push(await timed(() => pieces.oneGraph(piece)));
  }
  await pieces.requireAlike();

  const graph = medianOf(theirs, 'seconds');
  for (const [name, ours] of times) {
    const gain = graph / medianOf(ours, 'seconds');
    if (gain < LEAST) process.exitCode = 1;
    rows.push({
      piece: `${piece.clips.length} clips, ${dissolve ? 'dissolves' : 'hard cuts'}`,
      change: name,
      'Greenlight, s': medianOf(ours, 'seconds').toFixed(2),
      'one graph, s': graph.toFixed(2),
      [`times faster, at least ${LEAST}`]: gain.toFixed(1),
      worst: min(ours, ({ seconds }) => graph / seconds)?.toFixed(1),
      'by CPU': (medianOf(theirs, 'cpu') / medianOf(ours, 'cpu')).toFixed(1),
    });
  }
}
console.table(rows);
pieces.close();
