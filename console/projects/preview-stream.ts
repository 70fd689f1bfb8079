// Feeds a video element with a revision's pieces, through Media Source Extensions, from wherever its playhead is.
import { call, type OutputOf } from '../../client/http.ts';
import { clamp } from '../../domain/numbers.ts';

const TYPES = { picture: 'video/mp4; codecs="avc1.64001F"', sound: 'audio/mp4; codecs="mp4a.40.2"' };
type Track = keyof typeof TYPES;
type Piece = OutputOf<'previewProject'>['pieces'][number];

/** In seconds: how far ahead to render, and how much to keep on each side of the playhead. */
const AHEAD = { playing: 20, paused: 2 };
const KEPT = 60;
/** A seek has to share the worker with the request before it, so none is long. */
const LONGEST_REQUEST = 4;
/** Browsers round the edges of what they hold. */
const SLACK = 0.005;
/** Half a sample, so that rounding drops no frame at a piece's edge. */
const EDGE = 0.00001;
/** Dragging the playhead renders nothing until it rests for this long. */
const REST_MS = 120;

interface StreamOptions {
  project: string;
  revision: number;
  seconds: number;
  signal: AbortSignal;
  /** Whether the sound that last came has an export's levels. */
  onSound(final: boolean): void;
}

/** Resolves at the first of these events, and rejects at an `error` or when the signal aborts. */
function nextEvent(target: EventTarget, names: string[], signal: AbortSignal): Promise<void> {
  const heard = new AbortController();
  const options = { signal: heard.signal };
  return new Promise<void>((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason), options);
    target.addEventListener('error', () => reject(new Error('This browser could not play the video.')), options);
    for (const name of names) target.addEventListener(name, () => resolve(), options);
  }).finally(() => heard.abort());
}

/** Up to where a buffer can play on from a time. */
function heldUntil({ buffered }: SourceBuffer, time: number): number {
  for (let index = 0; index < buffered.length; index++) {
    if (buffered.start(index) <= time + SLACK && time < buffered.end(index)) return buffered.end(index);
  }
  return time;
}

async function append(buffer: SourceBuffer, piece: Piece, signal: AbortSignal): Promise<void> {
  buffer.timestampOffset = piece.offset;
  // The window's start must stay before its end at every step.
  buffer.appendWindowEnd = Infinity;
  buffer.appendWindowStart = Math.max(0, piece.start - EDGE);
  buffer.appendWindowEnd = piece.end + EDGE;
  const text = atob(piece.mp4);
  buffer.appendBuffer(new Uint8Array(text.length).map((_, at) => text.charCodeAt(at)));
  await nextEvent(buffer, ['updateend'], signal);
}

/** A browser holds only so much, and what is dropped is still in the server's cache. */
async function dropFarFrom(buffer: SourceBuffer, time: number, seconds: number, signal: AbortSignal): Promise<void> {
  for (const [start, end] of [
    [0, time - KEPT],
    [time + KEPT, seconds],
  ] as const) {
    if (start >= end || buffer.buffered.length === 0) continue;
    buffer.remove(start, end);
    await nextEvent(buffer, ['updateend'], signal);
  }
}

/** Runs until the signal aborts or something fails, and so only ever rejects. */
export async function streamPreview(video: HTMLVideoElement, options: StreamOptions): Promise<void> {
  const { project, revision, seconds, signal } = options;
  // An iPhone has only the managed kind, and offers it only to a video that cannot be cast.
  const source = new ((window as { ManagedMediaSource?: typeof MediaSource }).ManagedMediaSource ?? MediaSource)();
  video.disableRemotePlayback = true;
  const url = URL.createObjectURL(source);
  video.src = url;
  await nextEvent(source, ['sourceopen'], signal).finally(() => URL.revokeObjectURL(url));
  source.duration = seconds;
  const buffers = { picture: source.addSourceBuffer(TYPES.picture), sound: source.addSourceBuffer(TYPES.sound) };
  const playhead = () => Math.min(video.currentTime, seconds - 3 * SLACK);
  const reachesEnd = (buffer: SourceBuffer) => !buffer.updating && heldUntil(buffer, playhead()) > seconds - SLACK;

  /** Undefined if the playhead was moved meanwhile, to where these pieces are of no use. */
  async function request(track: Track, from: number, length: number) {
    const [left, answered] = [new AbortController(), new AbortController()];
    const onSeek = () =>
      (playhead() > from + length || heldUntil(buffers[track], playhead()) < from - 2 * SLACK) && left.abort();
    video.addEventListener('seeking', onSeek, { signal: answered.signal });
    try {
      const input = { project, revision, track, from, seconds: length };
      return await call('previewProject', input, { signal: AbortSignal.any([signal, left.signal]) });
    } catch (error) {
      if (!left.signal.aborted) throw error;
    } finally {
      answered.abort();
    }
  }

  async function rested(): Promise<void> {
    for (let last = Number.NaN; video.seeking && last !== video.currentTime; ) {
      last = video.currentTime;
      await new Promise((waited) => setTimeout(waited, REST_MS));
    }
  }

  async function feed(track: Track): Promise<void> {
    const buffer = buffers[track];
    for (;;) {
      await rested();
      const [at, until] = [playhead(), heldUntil(buffer, playhead())];
      // Without this, playback would wait at the last frame for more.
      if (source.readyState === 'open' && Object.values(buffers).every(reachesEnd)) source.endOfStream();
      if (reachesEnd(buffer) || until - at >= AHEAD[video.paused ? 'paused' : 'playing']) {
        await nextEvent(video, ['timeupdate', 'seeking', 'play'], signal);
        continue;
      }
      // The less there is to play, the less is asked for, so that it comes sooner.
      const from = until > at ? until + SLACK : at;
      const preview = await request(track, from, clamp(until - at, SLACK, LONGEST_REQUEST));
      if (!preview) continue;
      if (track === 'sound') options.onSound(preview.final);
      await dropFarFrom(buffer, playhead(), seconds, signal);
      for (const piece of preview.pieces) await append(buffer, piece, signal);
      if (heldUntil(buffer, from) === from && from < (preview.pieces.at(-1)?.end ?? Infinity) - SLACK)
        throw new Error('The video stopped loading.');
    }
  }

  await Promise.all([feed('picture'), feed('sound')]);
}
