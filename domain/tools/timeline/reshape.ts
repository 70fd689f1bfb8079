import { derivedId } from '../../hash.ts';
import { applyCommands, type Command } from '../../timeline/commands.ts';
import { isPicture, mainItems, type Timeline } from '../../timeline/timeline.ts';
import { replaceItems, withFields } from '../editing/items.ts';
import { refitCaptions } from '../footage/captions.ts';
import { sizeFor } from '../inputs.ts';

/** A timeline as it is exported in another shape, such as 1:1: resized about its short side, with its clips filling the frame. */
export function inShape(timeline: Timeline, shape: string): Timeline {
  const size = sizeFor(shape, Math.min(timeline.width, timeline.height));
  if (size.width === timeline.width && size.height === timeline.height) return timeline;
  let ids = 0;
  const clips = mainItems(timeline).filter(isPicture);
  const commands: Command[] = [
    { type: 'setCanvas', ...size },
    ...replaceItems(clips.map((clip) => withFields(clip, { fit: 'cover' }))),
    ...refitCaptions({ ...timeline, ...size }, [], (prefix) => derivedId(prefix, shape, ids++)),
  ];
  return applyCommands(timeline, commands);
}
