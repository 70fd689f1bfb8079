import type { PlanningContext } from '../../domain/planning/context.ts';
import { safeExcerpt } from '../../domain/planning/prompt-injection.ts';
import { normaliseName } from '../../domain/planning/resolve.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { MICROS_PER_CREDIT } from '../../domain/purchases/models.ts';
import { isFixedPicture, type TemplateSummary } from '../../domain/templates/saved.ts';
import { framesPerSecond, type Ticks, toSeconds } from '../../domain/time.ts';
import { durationOf, endOf, type Item, isCaption, type Track } from '../../domain/timeline/timeline.ts';
import { offeredTo } from '../../domain/tools/plugins/policy.ts';
import { tokensIn } from '../../domain/words.ts';
import type { FoundPassage } from '../../domain/workspaces/knowledge.ts';

export const TIMELINE_TOKENS = 4000;
const MOST_TRACKS = 30;
const MOST_ASSETS = 30;
const MOST_TEMPLATES = 40;

const seconds = (ticks: Ticks) => Number(toSeconds(ticks).toFixed(2));

function factsOf(item: Item, position: number) {
  const { id, kind } = item;
  const placed = {
    position,
    id,
    kind,
    name: safeExcerpt(item.name),
    from: seconds(item.start),
    to: seconds(endOf(item)),
  };
  if (item.kind === 'text') return { ...placed, role: item.style.role };
  if (item.kind === 'template') {
    const values = Object.entries(item.values).map(([slot, value]) => [slot, safeExcerpt(value)]);
    return { ...placed, slots: { ...Object.fromEntries(values), ...item.media } };
  }
  const { muted, speed, volume, effects } = item;
  return { ...placed, muted, speed, volume, effects: effects?.map(({ type }) => type) };
}

/** The timeline within a budget: every track's totals, and as many items as fit, the likeliest to be meant first. */
export function timelineSummary({ timeline, focus, request, remarks }: PlanningContext, budget = TIMELINE_TOKENS) {
  const said = new Set(normaliseName([request, ...remarks.map(({ text }) => text)].join(' ')).split(' '));
  const selected = new Set(focus.selection);
  const { playhead = -1 } = focus;

  const rank = (item: Item, index: number, { items }: Track) => {
    if (selected.has(item.id) || (item.start <= playhead && playhead < endOf(item))) return -2;
    const fromEdge = Math.min(index, items.length - 1 - index);
    if (isCaption(item)) return 1000 + fromEdge;
    return normaliseName(item.name)
      .split(' ')
      .every((word) => said.has(word))
      ? fromEdge / items.length - 1
      : fromEdge;
  };

  const tracks = timeline.tracks.slice(0, MOST_TRACKS);
  const heads = tracks.map(({ id, kind, name, items }) => ({
    id,
    kind,
    name: safeExcerpt(name, 40),
    itemCount: items.length,
    items: [] as ReturnType<typeof factsOf>[],
  }));
  const summary = {
    width: timeline.width,
    height: timeline.height,
    fps: Number(framesPerSecond(timeline.fps).toFixed(3)),
    seconds: seconds(durationOf(timeline)),
    trackCount: timeline.tracks.length,
    tracks: heads,
    markers: timeline.markers.slice(0, 10).map(({ at, label }) => ({ at: seconds(at), label: safeExcerpt(label, 40) })),
  };

  const ranked = tracks.flatMap((track, place) =>
    track.items.map((item, index) => ({ item, index, place, rank: rank(item, index, track) })),
  );
  let left = budget - tokensIn(summary);
  for (const { item, index, place } of ranked.sort((a, b) => a.rank - b.rank)) {
    const facts = factsOf(item, index + 1);
    left -= tokensIn(facts) + 1;
    if (left < 0) break;
    heads[place]?.items.push(facts);
  }
  for (const { items } of heads) items.sort((a, b) => a.position - b.position);
  return summary;
}

const assetFacts = ({ id, kind, name, duration }: Asset) => ({
  id,
  kind,
  name: safeExcerpt(name),
  seconds: seconds(duration) || undefined,
});

/** A slot reads as `name`, `name?` if it may be left out, and with its type unless that is text. */
const templateFacts = ({ name, title, description = title, seconds: length, overlay, slots }: TemplateSummary) => ({
  name,
  about: description && safeExcerpt(description, 120),
  seconds: length,
  overlay: overlay || undefined,
  slots: slots
    .filter((slot) => !isFixedPicture(slot))
    .map((slot) => `${safeExcerpt(slot.name)}${slot.required ? '' : '?'}${slot.type === 'text' ? '' : `:${slot.type}`}`)
    .join(' '),
});

/** All that the model is told about the workspace. It holds no key or token. */
export function workspaceSummary(context: PlanningContext, knowledge: FoundPassage[]) {
  const { focus, refs, workspace, catalogue } = context;
  const { brand } = workspace.settings;
  return {
    timeline: timelineSummary(context),
    selection: { count: focus.selection.length, ids: focus.selection.slice(0, 50) },
    playheadSeconds: focus.playhead === undefined ? undefined : seconds(focus.playhead),
    attached: refs.slice(0, 100).map(assetFacts),
    library: workspace.library.recent.slice(0, MOST_ASSETS).map(assetFacts),
    brand: {
      name: brand.name && safeExcerpt(brand.name, 200),
      voice: brand.voice && safeExcerpt(brand.voice, 2000),
      colours: brand.colours,
      logo: brand.logo,
    },
    cast: workspace.cast?.length ? workspace.cast.map(({ kind, name }) => `${kind}: ${safeExcerpt(name)}`) : undefined,
    knowledge,
    accounts: workspace.accounts?.map(({ platform, name, visibilities }) => ({
      platform,
      name: safeExcerpt(name),
      visibilities,
    })),
    plugins: offeredTo(workspace)
      .slice(0, 100)
      .map(({ kind, name, description }) => ({
        kind,
        name: safeExcerpt(name, 130),
        description: safeExcerpt(description, 200),
      })),
    clock: workspace.now && { now: workspace.now, timeZone: workspace.settings.timeZone },
    credits: workspace.credits.available,
    recipes: workspace.recipes?.map(({ name, description, slots }) => ({
      name,
      about: safeExcerpt(description ?? '', 200),
      slots: Object.keys(slots),
    })),
    templates: workspace.templates?.slice(0, MOST_TEMPLATES).map(templateFacts),
    models: catalogue.models.slice(0, 60).map(({ id, skill, price, takes }) => ({
      id,
      skill,
      takes: takes.length ? takes : undefined,
      price: `${price.micros / MICROS_PER_CREDIT} credits per ${price.per}`,
      unavailable: id in catalogue.unavailable || undefined,
    })),
    films: workspace.films?.map(({ id, title, brief, shots }) => ({
      id,
      title: safeExcerpt(title),
      tier: brief.tier,
      shots,
    })),
    recentRuns: workspace.recentRuns.map(({ request, status }) => ({ request: safeExcerpt(request, 500), status })),
  };
}
