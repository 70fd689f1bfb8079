import { storedRanges } from '../../adapters/ffmpeg/damage.ts';
import { keepInSync, runFfmpeg, type Source, safeInput } from '../../adapters/ffmpeg/ffmpeg.ts';
import { withSource } from '../../adapters/ffmpeg/sources.ts';
import { seekFor } from '../../domain/render/decoders.ts';
import type { Frames } from '../../domain/render/frames.ts';
import { decimal, SCALABLE } from '../../domain/render/graph.ts';
import type { Appearance } from '../../domain/render/tracks.ts';
import { type FrameRate, formatSeconds, frameLength, framesPerSecond, toSeconds, toTicks } from '../../domain/time.ts';
import { OutputCheckError, type RenderContext } from './context.ts';
import { detectedIn, hasDecodeErrors, LOG_WITH_LEVELS } from './detections.ts';

const THUMBNAIL_SIDE = 16;
/** In levels out of 255. Far past what the detectors call black or frozen, so that a borderline source passes. */
const CLEARLY = { lit: 40, moving: 4 };
/** The detectors see only some frames, so the ends of what they report are this uncertain. */
const SLACK_SECONDS = 0.3;

const mean = (levels: Uint8Array) => levels.reduce((sum, level) => sum + level, 0) / levels.length;

/** Decodes the part of a source that should have been visible, and says which detections it contradicts. */
async function inspectSource(
  context: RenderContext,
  appearance: Appearance,
  path: Source,
  start: number,
  seconds: number,
) {
  const { asset, sourceRect } = appearance;
  const seek = asset.kind === 'image' ? 0 : toSeconds(seekFor(asset, toTicks(start)));
  const { x = 0, y = 0, width = 1, height = 1 } = sourceRect ?? {};
  const filters = [
    asset.kind === 'image' ? 'null' : `trim=${decimal(start - seek)}:${decimal(start - seek + seconds)}`,
    SCALABLE,
    `crop=iw*${decimal(width)}:ih*${decimal(height)}:iw*${decimal(x)}:ih*${decimal(y)}`,
    `scale=${THUMBNAIL_SIDE}:${THUMBNAIL_SIDE}:flags=area,format=gray`,
  ];
  const input = [...(seek > 0 ? ['-ss', decimal(seek)] : []), ...safeInput(path)];
  const output = ['-map', '0:V:0', '-vf', filters.join(','), '-fps_mode', 'passthrough', '-f', 'rawvideo', '-'];
  const { stdout, log } = await runFfmpeg(
    context.programs,
    [...LOG_WITH_LEVELS, ...input, ...output, ...keepInSync([path])],
    context,
  );

  const size = THUMBNAIL_SIDE ** 2;
  const frames = Array.from({ length: stdout.length / size }, (_, at) => stdout.subarray(at * size, (at + 1) * size));
  const change = (frame: Uint8Array, at: number) =>
    mean(frame.map((level, pixel) => Math.abs(level - (frames[at >> 1]?.[pixel] ?? 0))));
  const mostly = (passes: (frame: Uint8Array, at: number) => boolean) =>
    frames.filter(passes).length > frames.length / 2;
  // A recorder that waits, or one that joined a broadcast between keyframes, has no picture there to lose.
  const hasPackets = async () =>
    (await storedRanges(context, { path, stream: '0:V:0', seek, seconds: start - seek + seconds })).some(
      (stored) => stored.end > toTicks(start - seek + seconds / 2) && stored.end - stored.start > toTicks(seconds / 2),
    );
  return {
    black: mostly((frame) => mean(frame) > CLEARLY.lit),
    freeze: mostly((frame, at) => change(frame, at) > CLEARLY.moving),
    undecodable: frames.length === 0 && hasDecodeErrors(log) && (await hasPackets()),
  };
}

/**
 * Checks what the detectors found during a segment's encode. Black or frozen output is a fault only where the source
 * is neither, so the source is decoded again just for those intervals.
 */
export async function checkPictures(
  context: RenderContext,
  { log, detections }: { log: string; detections: string },
  segment: Frames,
  checkable: Appearance[],
  fps: FrameRate,
) {
  const secondsAt = (frame: number) => (frame - segment.from) / framesPerSecond(fps);
  for (const kind of ['black', 'freeze'] as const) {
    for (const interval of detectedIn(detections, kind, secondsAt(segment.to))) {
      for (const appearance of checkable) {
        const start = Math.max(interval.start, secondsAt(appearance.from));
        const seconds = Math.min(interval.end, secondsAt(appearance.to)) - start - SLACK_SECONDS;
        const { asset, item, sourceTime } = appearance;
        const speed = item.speed ?? 1;
        if (seconds * Math.min(1, speed) < 0.5 || (kind === 'freeze' && asset.kind === 'image')) continue;
        // A bad seek freezes a clip's start, and a short source its end. In between, a clean decode is the source's own pause.
        const inside =
          interval.start > secondsAt(appearance.from) + SLACK_SECONDS &&
          interval.end < secondsAt(appearance.to) - SLACK_SECONDS;
        if (kind === 'freeze' && inside && !hasDecodeErrors(log)) continue;

        const from = toSeconds(sourceTime) + (start - secondsAt(appearance.from)) * speed;
        // The first frame of a freeze is a valid one, so the comparison starts after it.
        const source = await withSource(context, asset.file, (path) =>
          inspectSource(context, appearance, path, from + 0.2 * speed, (seconds - 0.2) * speed),
        );
        const at = formatSeconds(segment.from * frameLength(fps) + toTicks(start));
        const fault = `The picture is ${kind === 'black' ? 'black' : 'frozen'} at ${at}`;
        if (source.undecodable) throw new OutputCheckError(`${fault}, where ${asset.name} is damaged.`);
        if (source[kind]) throw new OutputCheckError(`${fault}, where ${asset.name} is not.`);
      }
    }
  }
}
