import { max, min } from 'd3-array';

/** One packet of a stream, with its times in seconds on the file's own clock. */
export interface Packet {
  stream: number;
  /** When it is shown. Some containers leave this out of some packets. */
  pts?: number;
  /** When it is decoded. Only this rises steadily, since pictures are stored out of order. */
  dts?: number;
  seconds: number;
}

/** Consecutive packets of one stream, over which its clock runs on with no break. */
export interface Stretch {
  stream: number;
  /** Its first packet: how many of the stream come before it, and its time. */
  opening: { number: number; time: number };
  /** The places of its first and last packets among all of the file's. */
  first: number;
  last: number;
  start: number;
  end: number;
  /** How much longer than `end` its last picture stays up. */
  held: number;
  /** The clock was set back just before it. */
  rewound: boolean;
}

/** With no picture and no sound for longer than this, it is the clock that jumped. ffmpeg draws the same line. */
export const JUMP_SECONDS = 10;
const BREAK_SECONDS = 1;
const REWIND_SECONDS = 0.25;
/** How far one stream may be stored ahead of another. */
const INTERLEAVE_SECONDS = 2;

/** The renderer takes a hole in the sound of under 20 ms for jitter and closes it, which would cost a join its sync. */
const JOIN_SECONDS = 0.025;

/** Takes a file's packets in order, and keeps only where their clocks break. */
export function newClockReader() {
  const stretches: Stretch[] = [];
  const streams = new Map<
    number,
    { packets: number; seconds: number; dts?: number; rewound?: boolean; open?: Stretch }
  >();
  let place = 0;

  function add({ stream, pts, dts, seconds }: Packet): void {
    const state = streams.get(stream) ?? { packets: 0, seconds: 0 };
    streams.set(stream, state);
    const [number, first, { open }] = [state.packets++, place++, state];
    state.rewound ||= dts !== undefined && dts < (state.dts ?? dts) - REWIND_SECONDS;
    state.dts = dts ?? state.dts;
    const time = pts ?? dts;
    if (time === undefined) return;
    // An MP4 has no gaps: the packet before one lasts through it.
    if (seconds <= BREAK_SECONDS) state.seconds = seconds;
    const end = time + state.seconds;
    const held = time + seconds - end;
    if (open && !state.rewound && time <= open.end + BREAK_SECONDS && time >= open.start - BREAK_SECONDS) {
      if (end > open.end) [open.end, open.held] = [end, held];
      [open.start, open.last] = [Math.min(open.start, time), first];
      return;
    }
    const { rewound } = state;
    state.open = { stream, opening: { number, time }, first, last: first, start: time, end, held, rewound };
    state.rewound = false;
    stretches.push(state.open);
  }
  return { add, stretches };
}

/** A part of a file that was recorded in one go, so that its streams share a clock. */
interface Part {
  start: number;
  end: number;
  /** The newest stretch of each stream. */
  latest: Map<number, Stretch>;
}

/** A moment with wrong times, after which the stream goes on from where it was. */
function isGlitch(stretch: Stretch, before?: Stretch, after?: Stretch): boolean {
  if (!before || !after || stretch.end - stretch.start >= BREAK_SECONDS) return false;
  const isOff = stretch.rewound || stretch.start > after.start + JUMP_SECONDS;
  return isOff && after.start > before.end - REWIND_SECONDS && after.start < before.end + BREAK_SECONDS;
}

/** Whether another stream plays on, well past the place in the file where this one's clock broke. */
const isOutlasted = (stretch: Stretch, { latest }: Part) =>
  [...latest.values()].some(
    ({ first, last, start, end }) => ((end - start) * (last - stretch.first)) / (last - first + 1) > INTERLEAVE_SECONDS,
  );

/** The part of each stretch. One that has none belongs to no clock, and follows on from the stretch before it. */
function partsOf(stretches: Stretch[], jumpSeconds: number): Map<Stretch, Part> {
  const glitches = new Set<Stretch>();
  for (const stream of new Set(stretches.map((each) => each.stream))) {
    const own = stretches.filter((each) => each.stream === stream);
    for (const [at, each] of own.entries()) if (isGlitch(each, own[at - 1], own[at + 1])) glitches.add(each);
  }

  const [parts, found, previous] = [[] as Part[], new Map<Stretch, Part>(), new Map<number, Stretch>()];
  for (const stretch of stretches) {
    const before = previous.get(stretch.stream);
    previous.set(stretch.stream, stretch);
    if (glitches.has(stretch)) continue;
    const restarts = stretch.rewound && !(before && glitches.has(before));
    const fits = (part: Part) =>
      !(restarts && part.latest.has(stretch.stream)) &&
      stretch.start <= part.end + jumpSeconds &&
      stretch.end >= part.start - jumpSeconds;
    // A stream that is stored behind the others may still be in the part before.
    let part = parts.slice(restarts ? -1 : -2).findLast(fits);
    const newest = parts.at(-1);
    if (!part && newest && isOutlasted(stretch, newest)) continue;
    if (!part) {
      part = { start: stretch.start, end: stretch.end, latest: new Map() };
      parts.push(part);
    }
    [part.start, part.end] = [Math.min(part.start, stretch.start), Math.max(part.end, stretch.end)];
    part.latest.set(stretch.stream, stretch);
    found.set(stretch, part);
  }
  return found;
}

/** A stretch, and what to add to its times to put it where a player plays it. */
export type PlacedStretch = Stretch & { shift: number };

/**
 * Lays a file's stretches on one clock that starts at zero. Parts follow each other at once, and inside each the
 * streams keep their distance, so sound stays with its picture.
 */
export function layOutClock(stretches: Stretch[], jumpSeconds: number): PlacedStretch[] {
  const parts = partsOf(stretches, jumpSeconds);
  const shifts = new Map<Part | undefined, number>();
  const reached = new Map<number, number>();
  for (const part of new Set(parts.values())) {
    // It waits only for its own streams: sound on another clock than its picture still plays beside it.
    const before = max(part.latest.keys(), (stream) => reached.get(stream));
    const shift = (before === undefined ? 0 : before + JOIN_SECONDS) - part.start;
    shifts.set(part, shift);
    for (const [stream, { end }] of part.latest) reached.set(stream, Math.max(reached.get(stream) ?? 0, end + shift));
  }
  const ends = new Map<number, number>();
  return stretches.map((stretch) => {
    const shift = shifts.get(parts.get(stretch)) ?? (ends.get(stretch.stream) ?? 0) - stretch.start;
    ends.set(stretch.stream, stretch.end + shift);
    return { ...stretch, shift };
  });
}

/** Whether the file's own times will do, counted from where it says that it starts. */
export const isSteady = (placed: PlacedStretch[], start: number): boolean =>
  new Set(placed.map(({ shift }) => shift)).size <= 1 &&
  Math.abs((min(placed, (each) => each.start) ?? start) - start) <= JUMP_SECONDS;

/** Where a stream ends, on the file's own clock or on the one that was laid out. */
export const endOfStream = (placed: PlacedStretch[], stream: number, shifted: boolean): number | undefined => {
  const own = placed.filter((each) => each.stream === stream);
  const endOf = (each: PlacedStretch) => each.end + (shifted ? each.shift : 0) + (each === own.at(-1) ? each.held : 0);
  return max(own, endOf);
};
