import { on } from 'node:events';
import { dirname } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Face, FaceSample } from '../../domain/projects/analysis.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { seekFor } from '../../domain/render/decoders.ts';
import { decimal, SCALABLE } from '../../domain/render/graph.ts';
import { type Range, toSeconds, toTicks } from '../../domain/time.ts';
import { vendorFile } from '../files/vendor.ts';
import type { MediaServices } from '../media-services.ts';
import { keepInSync, runFfmpeg, safeInput } from './ffmpeg.ts';
import { withSource } from './sources.ts';

/** The detector's own input size. It pads a picture to a square. */
export const SIDE = 256;
/** Two frames a second, and the first frame of every shot. */
const SHOT_CHANGE = 0.3;
const SAMPLED = `isnan(prev_selected_t)+gte(t-prev_selected_t,0.49)+gt(scene,${SHOT_CHANGE})`;
const FRAME_REPORT = /pts_time:(\S+)\s*\n.*lavfi\.scene_score=([\d.]+)/g;

const CHUNK = toTicks(120);
/** A change of shot shows only against the frame before, so a chunk is read from a little earlier. */
const LEAD_IN = toTicks(0.5);

type Box = [left: number, top: number, width: number, height: number];

function faceIn([left, top, width, height]: Box): Face {
  const rounded = (share: number) => Number(share.toFixed(3));
  return { x: rounded(left + width / 2), y: rounded(top + height / 2), size: rounded(width) };
}

export function startDetector(width: number, height: number) {
  const program = vendorFile('faces/detector.cjs');
  const thread = new Worker(program, { workerData: { folder: dirname(program), width, height }, execArgv: [] });
  const answers = on(thread, 'message');
  return {
    async detect(frame: Uint8Array): Promise<Face[]> {
      thread.postMessage(frame);
      const [boxes]: [Box[]] = (await answers.next()).value;
      return boxes.map(faceIn);
    },
    stop: () => thread.terminate(),
  };
}

/** A long recording is searched in chunks, which any worker may take. */
export function faceChunks({ duration }: Asset): Range[] {
  const count = Math.max(1, Math.round(duration / CHUNK));
  return Array.from({ length: count }, (_, at) => ({
    start: at * CHUNK,
    end: at + 1 < count ? (at + 1) * CHUNK : duration,
  }));
}

/** Streams the picture, or a chunk of it, past a face detector, one small frame at a time. */
export async function findFaces(
  services: MediaServices,
  asset: Asset,
  signal?: AbortSignal,
  chunk: Range = { start: 0, end: asset.duration },
): Promise<FaceSample[]> {
  if (!asset.picture) return [];
  const shrink = SIDE / Math.max(asset.picture.width, asset.picture.height);
  const [width = SIDE, height = SIDE] = [asset.picture.width, asset.picture.height].map((side) =>
    Math.max(8, Math.round(side * shrink)),
  );
  const { detect, stop } = startDetector(width, height);

  const found: Face[][] = [];
  const frameBytes = width * height * 3;
  let [rest, previous] = [Buffer.alloc(0), Buffer.alloc(0)];
  async function onOutput(chunk: Buffer): Promise<void> {
    for (rest = Buffer.concat([rest, chunk]); rest.length >= frameBytes; rest = rest.subarray(frameBytes)) {
      const frame = rest.subarray(0, frameBytes);
      found.push(frame.equals(previous) ? (found.at(-1) ?? []) : await detect(frame));
      previous = frame;
    }
  }

  const seek = chunk.start > 0 ? seekFor(asset, chunk.start - LEAD_IN) : 0;
  const end = chunk.end < asset.duration ? chunk.end : Infinity;
  const reading = [...(seek > 0 ? ['-ss', decimal(toSeconds(seek))] : []), '-skip_loop_filter', 'all'];
  const filters = [
    ...(end < Infinity ? [`trim=end=${decimal(toSeconds(end - seek + LEAD_IN))}`] : []),
    `${SCALABLE},scale=${width}:${height}:flags=area,select='${SAMPLED}',metadata=print:key=lavfi.scene_score`,
  ];
  const output = ['-map', '0:V:0', '-vf', filters.join(','), '-fps_mode', 'passthrough', '-pix_fmt', 'rgb24'];
  try {
    const { log } = await withSource(services, asset.file, (source) => {
      const args = [...reading, ...safeInput(source), ...output, '-f', 'rawvideo', '-', ...keepInSync([source])];
      return runFfmpeg(services.programs, args, { signal, onOutput, logLevel: 'info' });
    });
    const samples = [...log.matchAll(FRAME_REPORT)].map(([, seconds, change], index) => ({
      // A shade early, since the time is rounded and a cut must land on its own frame.
      at: Math.max(0, seek + toTicks(Number(seconds) - 0.01)),
      faces: found[index] ?? [],
      ...(Number(change) > SHOT_CHANGE && { cut: true as const }),
    }));
    return samples.filter(({ at }) => at >= chunk.start && at < end);
  } finally {
    await stop();
  }
}
