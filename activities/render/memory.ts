import { sum } from 'd3-array';
import { capacityOf } from '../../config/capacity.ts';
import type { SegmentWork } from '../../domain/render/compile.ts';
import { isLarge } from '../../domain/render/formats.ts';
import type { RenderInput, Size } from '../../domain/render/input.ts';
import type { RenderContext } from './context.ts';

const megapixels = ({ width, height }: Size) => (width * height) / 1e6;

/** An upper estimate of the memory of an ffmpeg that decodes pictures of these sizes. */
export const megabytesToDecode = (sizes: Size[]): number => 80 + 35 * sum(sizes, megapixels);

/** The same for an encode, with the frames that each encoder holds. */
export function megabytesFor(inputs: [RenderInput, ...RenderInput[]], work: SegmentWork): number {
  const [{ timeline, assets }] = inputs;
  const sizes = new Map([...assets.values()].map(({ file, picture }) => [file, picture]));
  const decoded = work.inputs.map(({ file }) => sizes.get(file) ?? timeline);
  const encoders = sum(inputs, ({ timeline: canvas }) => (isLarge(canvas) ? 90 : 140) * megapixels(canvas));
  return megabytesToDecode(decoded) + encoders;
}

interface Claim {
  megabytes: number;
  start(): void;
}

// These are the whole process's, as its memory is.
const running = new Set<Claim>();
const waiting = new Set<Claim>();

/** Does `work` once its memory is free. Encodes take turns in order, and one that is alone always runs. */
export async function withMemory<T>(
  { env, signal }: Pick<RenderContext, 'env' | 'signal'>,
  megabytes: number,
  work: () => Promise<T>,
): Promise<T> {
  const { encodingMegabytes } = capacityOf(env);
  function startNext(): void {
    for (const next of waiting) {
      if (running.size > 0 && sum(running, (each) => each.megabytes) + next.megabytes > encodingMegabytes) return;
      waiting.delete(next);
      running.add(next);
      next.start();
    }
  }

  signal?.throwIfAborted();
  const claim: Claim = { megabytes, start() {} };
  const wake = () => claim.start();
  signal?.addEventListener('abort', wake);
  try {
    await new Promise<void>((start) => {
      waiting.add(Object.assign(claim, { start }));
      startNext();
    });
    signal?.throwIfAborted();
    return await work();
  } finally {
    signal?.removeEventListener('abort', wake);
    waiting.delete(claim);
    running.delete(claim);
    startNext();
  }
}
