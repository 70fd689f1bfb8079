import type { Rehearsal } from '../../domain/planning/rehearsal.ts';
import { awaitedStep } from '../../domain/projects/asset.ts';
import { framesPerSecond, type Ticks, toSeconds } from '../../domain/time.ts';
import {
  endOf,
  type Item,
  isMedia,
  itemsOf,
  type MediaItem,
  mainItems,
  type Timeline,
} from '../../domain/timeline/timeline.ts';
import { PAUSE_SECONDS } from './projects.ts';

/** Something that a plan did; README.md lists them. An `incidental` one need not be expected. */
export interface Fact {
  verb: string;
  subject?: string;
  details?: Record<string, string | number | undefined>;
  incidental?: boolean;
}

const seconds = (ticks: Ticks) => Number(toSeconds(ticks).toFixed(2));
const way = (value: number, neutral: number) => (value === neutral ? undefined : value > neutral ? 'up' : 'down');
const timing = (first: Item, last = first) => ({
  at: seconds(first.start),
  end: seconds(endOf(last)),
  seconds: seconds(endOf(last) - first.start),
});
const isCaption = (item: Item) => item.kind === 'text' && item.style.role === 'caption';

function aspectOf(width: number, height: number): string {
  const down =
    Array.from({ length: 21 }, (_, index) => index + 1).find(
      (parts) => Math.abs((((width / height) * parts + 0.5) % 1) - 0.5) < 0.01,
    ) ?? height;
  return `${Math.round((width / height) * down)}:${down}`.replace('7:3', '21:9');
}

/** What a rehearsed plan does, read from the timeline that it leaves and not from its steps' inputs. */
export function factsOf(rehearsal: Rehearsal): Fact[] {
  const { before, after, steps } = rehearsal;
  const subjectOf = (item: Item): string => {
    if (item.kind === 'text') return item.id === 'Welcome' ? 'title' : item.text;
    const maker = steps[Number(awaitedStep(item.asset)) - 1]?.effect;
    if (!maker || /^[\w.]+$/.test(item.name)) return item.name.replace(/\.\w+$/, '');
    return item.kind === 'audio' && maker.kind === 'buy' ? maker.order.skill : `new-${item.kind}`;
  };
  const track = mainTrackFacts(
    before,
    after,
    subjectOf,
    steps.some(({ step }) => step.tool === 'footage.silences'),
  );
  const rippled = track.length > 0 || mainItems(after).some((item) => isMedia(item) && item.speed);

  const known = new Map(itemsOf(before).map((item) => [subjectOf(item), item]));
  const onMain = new Set([...mainItems(before), ...mainItems(after)]);
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of itemsOf(after).filter((each) => !isCaption(each))) {
    const key = isMedia(item) ? `${item.asset} ${item.name} ${onMain.has(item)}` : item.id;
    groups.set(key, [...(groups.get(key) ?? []), item] as [Item, ...Item[]]);
  }

  const itemFacts = [...groups.values()].flatMap((pieces): Fact[] => {
    const [first] = pieces;
    const [subject, last] = [subjectOf(first), pieces.at(-1)];
    const original =
      isMedia(first) && first.kind === 'audio' && awaitedStep(first.asset) ? undefined : known.get(subject);
    const changes = changesIn(pieces, subject, original).map((fact) => ({
      ...fact,
      // New music comes ducked, and music fades or speeds up with the pictures.
      incidental:
        first.kind === 'audio' &&
        (!original ||
          (/^(fade|speed)/.test(fact.verb) &&
            mainItems(after).some((clip) => changesIn([clip], '').some(({ verb }) => verb === fact.verb)))),
    }));
    if (onMain.has(first)) return changes;
    const details = { ...timing(first, last), position: first.kind === 'text' ? first.style.position : undefined };
    if (!original)
      return [
        {
          verb: { text: 'new-text', audio: 'new-sound', image: 'new-overlay', video: 'new-overlay' }[first.kind],
          subject,
          details,
        },
        ...changes,
      ];
    const same = details.at === timing(original).at && details.end === timing(original).end;
    return same
      ? changes
      : [
          { verb: 'retimed', subject, details, incidental: rippled || changes.some(({ verb }) => verb === 'speed') },
          ...changes,
        ];
  });

  const left = new Set(itemsOf(after).map((item) => (isMedia(item) ? item.asset : item.id)));
  const removed = itemsOf(before).filter(
    (item) => !onMain.has(item) && !left.has(isMedia(item) ? item.asset : item.id),
  );
  return [
    ...track,
    ...itemFacts,
    ...removed.map((item) => ({ verb: 'removed', subject: subjectOf(item), incidental: rippled })),
    ...projectFacts(before, after),
    ...steps.flatMap(stepFacts),
  ];
}

function mainTrackFacts(
  before: Timeline,
  after: Timeline,
  subjectOf: (item: Item) => string,
  pausesCut: boolean,
): Fact[] {
  const lengths = new Map(mainItems(before).map((item) => [subjectOf(item), seconds(item.duration)]));
  const clips: { subject: string; from: number; to: number }[] = [];
  const tightened = new Set<string>();
  let end = 0;
  for (const item of mainItems(after) as MediaItem[]) {
    if (item.start > end) clips.push({ subject: 'gap', from: 0, to: 0 });
    end = endOf(item);
    const clip = {
      subject: subjectOf(item),
      from: seconds(item.sourceStart),
      to: seconds(item.sourceStart + item.duration * (item.speed ?? 1)),
    };
    const previous = clips.at(-1);
    const skipped = previous?.subject === clip.subject ? clip.from - previous.to : 0;
    if (previous && pausesCut && skipped > 0 && skipped <= PAUSE_SECONDS) {
      previous.to = clip.to;
      tightened.add(clip.subject);
    } else clips.push(clip);
  }
  const list = clips.map(({ subject, from, to }) =>
    !lengths.has(subject) || (from === 0 && Math.abs(to - (lengths.get(subject) ?? 0)) < 0.15)
      ? subject
      : `${subject}[${from}-${to}]`,
  );
  const changed = String(list) !== String([...lengths.keys()]);
  return [
    ...(changed ? [{ verb: 'clips', subject: list.join(' ') }] : []),
    ...[...tightened].map((subject) => ({ verb: 'pauses-cut', subject })),
  ];
}

function changesIn(pieces: Item[], subject: string, original?: Item): Fact[] {
  const facts = pieces.flatMap((item) => changesTo(item, original));
  const verbs = [...new Set(facts.map(({ verb }) => verb))];
  return verbs.map((verb) => {
    const found = facts.filter((fact) => fact.verb === verb);
    const partly = found.length < pieces.length && !/^(fade|transition)/.test(verb);
    return { ...found[0], verb: partly ? `partly-${verb}` : verb, subject };
  });
}

function changesTo(item: Item, original?: Item): Fact[] {
  const { opacity, gain, scale, x, y } = item.keyframes ?? {};
  const fade = opacity ?? gain ?? [];
  const between = (from: number) => ({ seconds: seconds((fade.at(from + 1)?.at ?? 0) - (fade.at(from)?.at ?? 0)) });
  const motion = [
    fade[0]?.value === 0 && { verb: 'fade-in', details: between(0) },
    fade.length > 1 && fade.at(-1)?.value === 0 && { verb: 'fade-out', details: between(-2) },
    [scale, x, y].some((curve) => curve && curve.length > 1) && { verb: 'animated' },
  ];
  if (item.kind === 'text') {
    const restyled =
      original?.kind === 'text' &&
      JSON.stringify([original.text, original.style]) !== JSON.stringify([item.text, item.style]);
    return [
      ...motion,
      restyled && { verb: 'restyled', details: { text: item.text, position: item.style.position } },
    ].filter((fact) => fact !== false);
  }
  const { speed = 1, volume = 1, muted, transition, effects = [] } = item;
  return [
    ...motion,
    speed !== 1 && { verb: 'speed', details: { to: speed, way: way(speed, 1) } },
    volume !== 1 && { verb: 'volume', details: { to: volume, way: way(volume, 1) } },
    muted === true && { verb: 'muted' },
    transition !== undefined && {
      verb: 'transition',
      details: { kind: transition.kind, seconds: seconds(transition.duration) },
    },
    ...effects.map((effect): Fact => {
      if (effect.type !== 'grade')
        return { verb: { normalise: 'normalised', denoise: 'denoised', duck: 'ducked' }[effect.type] };
      const { brightness, contrast, saturation, warmth } = effect;
      const dials = {
        brightness: way(brightness, 0),
        contrast: way(contrast, 1),
        saturation: way(saturation, 1),
        warmth: way(warmth, 0),
      };
      return { verb: 'graded', details: { ...dials, colour: saturation ? undefined : 'none' } };
    }),
  ].filter((fact) => fact !== false);
}

function projectFacts(before: Timeline, after: Timeline): Fact[] {
  const { width, height } = after;
  const newTracks = after.tracks.filter(
    ({ id, items }) => items.length === 0 && !before.tracks.some((track) => track.id === id),
  );
  const adopted = itemsOf(before).length === 0 && itemsOf(after).length > 0;
  return [
    (width !== before.width || height !== before.height) && {
      verb: 'canvas',
      subject: aspectOf(width, height),
      details: { width, height },
      incidental: adopted,
    },
    framesPerSecond(after.fps) !== framesPerSecond(before.fps) && {
      verb: 'fps',
      subject: String(Number(framesPerSecond(after.fps).toFixed(2))),
    },
    itemsOf(after).some(isCaption) && { verb: 'captions' },
    ...newTracks.map(({ kind }) => ({ verb: 'new-track', subject: kind })),
    ...after.markers.map(({ at }) => ({ verb: 'marker', subject: String(seconds(at)) })),
  ].filter((fact) => fact !== false);
}

function stepFacts({ effect }: Rehearsal['steps'][number]): Fact[] {
  switch (effect.kind) {
    case 'answer':
      return [{ verb: 'answer' }];
    case 'render':
      return [{ verb: 'render', subject: effect.format }];
    case 'buy':
      return [{ verb: 'generates', subject: effect.order.skill, details: { seconds: effect.order.seconds } }];
    case 'film': {
      const { duration, picture = { width: 1, height: 1 } } = effect.output;
      return [
        { verb: 'film', details: { seconds: seconds(duration), aspect: aspectOf(picture.width, picture.height) } },
      ];
    }
    case 'edit':
      return effect.offshoots?.length ? [{ verb: 'shorts', subject: String(effect.offshoots.length) }] : [];
  }
}
