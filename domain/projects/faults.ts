import { formatSeconds } from '../time.ts';
import { quoted } from '../words.ts';
import type { Asset } from './asset.ts';

/** For a card: why a recording is not as long as its user may expect. */
export function describeFaults({ name, duration, cutOff, repairs }: Asset): string[] {
  const [file, length] = [quoted(name), formatSeconds(duration)];
  return [
    ...(cutOff ? [`${file} is cut off. The ${length} that can be played are used.`] : []),
    ...(repairs?.includes('clock')
      ? [`${file} has a clock that jumps. It is played straight through, in ${length}.`]
      : []),
  ];
}
