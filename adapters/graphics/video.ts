import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { newDecoders } from '../../domain/render/decoders.ts';
import { newGraph } from '../../domain/render/graph.ts';
import type { Size } from '../../domain/render/input.ts';
import type { SlotMedia } from '../../domain/templates/graphic.ts';
import type { SceneElement } from '../../domain/templates/scene.ts';
import { type FrameRate, framesPerSecond, toSeconds, toTicks } from '../../domain/time.ts';
import { keepInSync, runFfmpeg, safeInput } from '../ffmpeg/ffmpeg.ts';
import type { MediaServices } from '../media-services.ts';

interface Playback {
  size: Size;
  fps: FrameRate;
  speed: number;
  format: 'yuv420p' | 'rgba';
  /** Each frame is read into this. */
  into: Uint8Array;
}

/** The decoder runs only as far ahead as its reader, and is stopped with it. */
const ENDLESS_FRAMES = 1e8;

/** Decodes a video from a time on, as a render would. Past its end, its last frame repeats. */
async function* decode({ programs, storage }: MediaServices, media: SlotMedia, from: number, playback: Playback) {
  const { size, fps, speed, format, into } = playback;
  const graph = newGraph();
  const decoders = newDecoders(graph, fps);
  const item = {
    id: '',
    name: '',
    kind: 'video',
    asset: '',
    start: 0,
    duration: 1,
    sourceStart: toTicks(from),
    speed,
  } as const;
  const stream = decoders.read(item, { ...media, id: '', name: '' }, { from: 0, to: ENDLESS_FRAMES }, size);
  graph.pipe([stream], [`format=${format}`], '[frames]');
  const files: Record<string, string> = {};
  const options = decoders.finish(files).flatMap((input) => input.options);
  const args = [
    ...['-threads', '1', ...options, ...safeInput(await storage.pathOf(media.file))],
    ...['-filter_complex', graph.text(), '-map', '[frames]', '-fps_mode', 'passthrough', '-f', 'rawvideo', '-'],
    ...keepInSync([media.file]),
  ];

  const [stop, output] = [new AbortController(), new PassThrough()];
  const { signal } = stop;
  const onOutput = async (chunk: Buffer) => void (output.write(chunk) || (await once(output, 'drain', { signal })));
  const running = storage
    .withScratch(async (cwd) => {
      for (const [name, text] of Object.entries(files)) await writeFile(join(cwd, name), text);
      await runFfmpeg(programs, args, { cwd, signal, onOutput });
    })
    .then(
      () => output.end(),
      (error) => output.destroy(signal.aborted ? undefined : error),
    );
  try {
    let filled = 0;
    for await (let chunk of output) {
      while (chunk.length > 0) {
        const taken = chunk.copy(into, filled);
        [chunk, filled] = [chunk.subarray(taken), (filled + taken) % into.length];
        if (filled === 0) yield;
      }
    }
  } finally {
    stop.abort();
    await running;
  }
}

/** Plays the video in a box. It starts at its `data-start`, and at its end it holds, or starts again with `loop` or as an animation says. */
export function openVideo(services: MediaServices, element: SceneElement, playback: Playback) {
  const media = element.media as SlotMedia;
  const { 'data-start': start, loop } = element.attributes;
  const step = playback.speed / framesPerSecond(playback.fps);
  let frames: ReturnType<typeof decode> | undefined;
  let shown = Number.NaN;
  return {
    /** Reads the frame for a time of the graphic. It is quick if that is the next one. */
    async show(seconds: number): Promise<void> {
      const played = Math.max(0, seconds - (Number.parseFloat(start ?? '') || 0));
      const plays = loop === undefined ? (media.plays ?? 1) || Infinity : Infinity;
      const length = toSeconds(media.duration);
      const wanted = played - length * Math.min(Math.floor(played / length), plays - 1);
      if (wanted === shown) return;
      if (!(wanted > shown && wanted < shown + 1.5 * step)) {
        await frames?.return();
        frames = decode(services, media, wanted, playback);
      }
      if ((await frames?.next())?.done) throw new Error('A video in the template has no frames.');
      shown = wanted;
    },
    close: async () => void (await frames?.return()),
  };
}
