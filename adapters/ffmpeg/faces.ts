import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Face, FaceSample } from '../../domain/projects/analysis.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { toTicks } from '../../domain/time.ts';
import type { MediaServices } from '../media-services.ts';
import { keepInStep, runFfmpeg, safeInput } from './ffmpeg.ts';

/** The detector's own input size. It pads a picture to a square. */
const SIDE = 256;
/** Two frames a second, and the first frame of every shot. */
const SHOT_CHANGE = 0.3;
const SAMPLED = `isnan(prev_selected_t)+gte(t-prev_selected_t,0.49)+gt(scene,${SHOT_CHANGE})`;
const FRAME_REPORT = /pts_time:(\S+)\s*\n.*lavfi\.scene_score=([\d.]+)/g;

interface Setup {
  /** Packages are resolved from here. */
  from: string;
  width: number;
  height: number;
}

/**
 * Answers each frame with its faces. It runs on a thread of its own, so that the worker's heartbeats never wait for it.
 * The thread is given this function's source, so it may use nothing from outside itself.
 */
function detector(builtin: NodeJS.Require): void {
  const threads: typeof import('node:worker_threads') = builtin('node:worker_threads');
  const { dirname, join }: typeof import('node:path') = builtin('node:path');
  const { readFileSync }: typeof import('node:fs') = builtin('node:fs');
  const { from, width, height }: Setup = threads.workerData;
  const load: NodeJS.Require = builtin('node:module').createRequire(from);
  const tf: typeof import('@tensorflow/tfjs-core') = load('@tensorflow/tfjs-core');
  const dist = dirname(load.resolve('@vladmandic/human'));
  const { Human }: typeof import('@vladmandic/human') = load(join(dist, 'human.node-wasm.js'));

  // The library would fetch its model by URL, and Node's fetch reads no files.
  const model = join(dist, '..', 'models', 'blazeface');
  const artifacts = tf.io.getModelArtifactsForJSON(
    JSON.parse(readFileSync(`${model}.json`, 'utf8')),
    async (manifest) => [tf.io.getWeightSpecs(manifest), new Uint8Array(readFileSync(`${model}.bin`)).buffer],
  );
  tf.io.registerLoadRouter(() => ({
    load() {
      return artifacts;
    },
  }));

  const off = { enabled: false };
  const human = new Human({
    backend: 'wasm',
    wasmPath: `${dirname(load.resolve('@tensorflow/tfjs-backend-wasm'))}/`,
    modelBasePath: 'file:///',
    cacheModels: false,
    cacheSensitivity: 0,
    warmup: 'none',
    filter: off,
    body: off,
    hand: off,
    gesture: off,
    face: { detector: { maxDetected: 6, minConfidence: 0.5 }, mesh: off, iris: off, emotion: off, description: off },
  });

  threads.parentPort?.on('message', async (rgb: Uint8Array) => {
    await human.load();
    const frame = tf.tensor4d(rgb, [1, height, width, 3], 'float32');
    const { face, error } = await human.detect(frame as never);
    frame.dispose();
    if (error) throw new Error(`Face detection failed: ${error}`);
    threads.parentPort?.postMessage(face.map(({ boxRaw }) => boxRaw));
  });
}

type Box = [left: number, top: number, width: number, height: number];

function faceIn([left, top, width, height]: Box): Face {
  const rounded = (share: number) => Number(share.toFixed(3));
  return { x: rounded(left + width / 2), y: rounded(top + height / 2), size: rounded(width) };
}

function startDetector(width: number, height: number) {
  const workerData: Setup = { from: import.meta.url, width, height };
  const thread = new Worker(`(${detector})(require)`, { eval: true, workerData, execArgv: [] });
  const answers = on(thread, 'message');
  return {
    async detect(frame: Buffer): Promise<Face[]> {
      thread.postMessage(frame);
      const [boxes]: [Box[]] = (await answers.next()).value;
      return boxes.map(faceIn);
    },
    stop: () => thread.terminate(),
  };
}

/** Streams the picture past a face detector, one small frame at a time. */
export async function findFaces(services: MediaServices, asset: Asset, signal?: AbortSignal): Promise<FaceSample[]> {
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

  try {
    const path = await services.storage.pathOf(asset.file);
    const input = ['-skip_loop_filter', 'all', ...safeInput(path)];
    const filter = `scale=${width}:${height}:flags=area,select='${SAMPLED}',metadata=print:key=lavfi.scene_score`;
    const output = ['-map', '0:V:0', '-vf', filter, '-fps_mode', 'passthrough', '-pix_fmt', 'rgb24', '-f', 'rawvideo'];
    const { log } = await runFfmpeg(services.programs, [...input, ...output, '-', ...keepInStep([path])], {
      signal,
      onOutput,
      logLevel: 'info',
    });
    return [...log.matchAll(FRAME_REPORT)].map(([, seconds, change], index) => ({
      // A shade early, since the time is rounded and a cut must land on its own frame.
      at: Math.max(0, toTicks(Number(seconds) - 0.01)),
      faces: found[index] ?? [],
      ...(Number(change) > SHOT_CHANGE && { cut: true }),
    }));
  } finally {
    await stop();
  }
}
