import { assemble } from '../../domain/films/assembly.ts';
import { board as boardShape, fitDurations } from '../../domain/films/board.ts';
import { footageFor } from '../../domain/films/footage.ts';
import { kindOfPart } from '../../domain/films/progress.ts';
import { pendingAsset } from '../../domain/projects/asset.ts';
import { toTicks } from '../../domain/time.ts';
import { drafts, filmOf } from './scripted.ts';

const { brief } = filmOf({ about: 'a fox' }, drafts);

/** A film whose media are facts alone. Its assets' ids start with `tag`, and its lines take `pace` seconds a word. */
export function filmOn(shots, { tag = 'old', clips = false, pace = 0.3, music = 7 } = {}) {
  const parsed = boardShape.parse({
    title: 'A fox',
    scenes: [{ name: 'Wood', setting: '', ambience: 'Wind' }],
    shots: shots.map((shot) => ({ prompt: 'A view', seconds: 3, scene: 'Wood', ...shot })),
  });
  const { shots: fitted, ...head } = { ...parsed, shots: fitDurations(parsed.shots) };
  const assets = new Map();
  function made(name, kind, seconds) {
    const id = `${tag}-${name}`;
    assets.set(id, { ...pendingAsset(id, id, { kind, duration: toTicks(seconds) }), id });
    return assets.get(id);
  }
  function of({ shot, part }) {
    const name = `${part}-${shot}`;
    if (part === 'still') return made(name, 'image', 0);
    if (kindOfPart(part) === 'voice')
      return made(name, 'audio', pace * fitted[shot - 1].lines[0].text.split(' ').length);
    if (clips && part === 'clip') return made(name, 'video', 3);
    return clips && kindOfPart(part) === 'ambience' ? made(name, 'audio', 4) : undefined;
  }
  const film = { brief, head };
  const media = { of, own: () => undefined, wordsIn: () => undefined };
  const footage = fitted.map((shot, index) => footageFor(film, media, { number: index + 1, shot }));
  return { film, footage, assets, timeline: assemble(film, footage, { music: made('music', 'audio', music) }) };
}
