// A thread that answers each frame with its faces, so that the worker's heartbeats never wait for the detector.
// scripts/vendor.mjs bundles it with its libraries, beside the model and the WebAssembly files.
import { readFileSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { io, tensor4d } from '@tensorflow/tfjs-core';
import { Human } from '@vladmandic/human';

const { folder, width, height }: { folder: string; width: number; height: number } = workerData;

// The library would fetch its model by URL, and Node's fetch reads no files.
const model = io.getModelArtifactsForJSON(
  JSON.parse(readFileSync(`${folder}/blazeface.json`, 'utf8')),
  async (manifest) => [io.getWeightSpecs(manifest), new Uint8Array(readFileSync(`${folder}/blazeface.bin`)).buffer],
);
io.registerLoadRouter(() => ({ load: () => model }));

const off = { enabled: false };
const human = new Human({
  backend: 'wasm',
  wasmPath: `${folder}/`,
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

parentPort?.on('message', async (rgb: Uint8Array) => {
  await human.load();
  const frame = tensor4d(rgb, [1, height, width, 3], 'float32');
  const { face, error } = await human.detect(frame as never);
  frame.dispose();
  if (error) throw new Error(`Face detection failed: ${error}`);
  parentPort?.postMessage(face.map(({ boxRaw }) => boxRaw));
});
