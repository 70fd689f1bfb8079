import { refuse } from '../errors.ts';
import type { MediaFacts } from '../projects/asset.ts';
import { formatSeconds, framesPerSecond, toSeconds } from '../time.ts';
import { quoted } from '../words.ts';
import { type Allowance, PLATFORM_LABELS, type PlatformName, type PostOrder } from './post.ts';

type Bounds = [least: number, most: number];

export const PLATFORM_LIMITS: Record<PlatformName, { text: number; bytes: number; fps?: Bounds; side?: Bounds }> = {
  tiktok: { text: 2200, bytes: 4e9, fps: [23, 60], side: [360, 4096] },
  youtube: { text: 100, bytes: 256e9 },
};
const YOUTUBE_DESCRIPTION_BYTES = 5000;

const outside = (value: number, [min, max]: Bounds) => value < min || value > max;

export const accountLabel = ({ platform, name }: PostOrder['account']): string =>
  `${PLATFORM_LABELS[platform]} account ${quoted(name)}`;

function wordingProblem({ account: { platform }, text, description }: PostOrder): string | undefined {
  const max = PLATFORM_LIMITS[platform].text;
  if (text.length > max) return `takes at most ${max} characters of text, and this has ${text.length}`;
  if (platform === 'tiktok') return description ? 'has no description. Put it in the text' : undefined;
  if (/[<>]/.test(text + description)) return 'allows no < or > in a title or description';
  const bytes = new TextEncoder().encode(description).length;
  if (bytes > YOUTUBE_DESCRIPTION_BYTES)
    return `takes a description of at most ${YOUTUBE_DESCRIPTION_BYTES} bytes, and this has ${bytes}`;
}

function videoProblem(platform: PlatformName, { picture, duration }: MediaFacts, mostSeconds: number) {
  const { fps, side } = PLATFORM_LIMITS[platform];
  if (toSeconds(duration) > mostSeconds)
    return `takes at most ${mostSeconds} s from this account, and this lasts ${formatSeconds(duration)}`;
  if (picture && side && [picture.width, picture.height].some((each) => outside(each, side)))
    return `needs sides of ${side.join(' to ')} pixels, and this is ${picture.width}×${picture.height}. Resize it first`;
  const rate = picture?.fps && framesPerSecond(picture.fps);
  if (rate && fps && outside(rate, fps))
    return `needs ${fps.join(' to ')} frames a second, and this has ${Number(rate.toFixed(2))}. Set the frame rate first`;
}

/** Called on the expected files while planning, then on the real file and the account's live limits before upload. */
export function requirePostable(order: PostOrder, videos: MediaFacts[], allowance: Allowance): void {
  const { platform } = order.account;
  const { visibilities, mostSeconds } = allowance;
  const problem = visibilities.includes(order.visibility)
    ? (wordingProblem(order) ?? videos.map((video) => videoProblem(platform, video, mostSeconds)).find(Boolean))
    : `offers this account no ${order.visibility} posts, only ${visibilities.join(', ')}`;
  if (problem) refuse(`${PLATFORM_LABELS[platform]} ${problem}.`);
}
