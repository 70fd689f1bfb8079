import type { StepResult } from '../planning/step.ts';
import type { Asset, MediaFacts } from '../projects/asset.ts';
import { applyCommands } from '../timeline/commands.ts';
import { durationOf, EMPTY_TIMELINE, itemsOf, mainItems, type Timeline } from '../timeline/timeline.ts';
import type { Effect, ToolContext } from '../tools/tool.ts';

/** One file that a run is expected to end up with. */
export interface Forecast {
  name: string;
  /** Absent for a project that an earlier try made. */
  facts?: MediaFacts;
  /** Differs whenever what is in the file would. */
  content: unknown;
}

export const forecastOfAsset = (asset: Asset): Forecast => ({ name: asset.name, facts: asset, content: asset.id });

function forecastOfTimeline(timeline: Timeline): Forecast {
  const { width, height, fps } = timeline;
  const seen = itemsOf(timeline).some(({ kind }) => kind !== 'audio');
  return {
    name: mainItems(timeline)[0]?.name ?? '',
    facts: { kind: seen ? 'video' : 'audio', duration: durationOf(timeline), picture: { width, height, fps } },
    content: timeline,
  };
}

/** What `deliverablesOf` will find once the earlier steps have run. */
export function forecastsFor(context: ToolContext): Forecast[] {
  const earlier = context.earlier();
  const ofAsset = (asset: string) => forecastOfAsset(context.asset({ asset }));
  const projectsOf = ({ asset, projects = [] }: StepResult, effect?: Effect): Forecast[] => {
    if (asset && (projects.length > 0 || effect?.kind === 'film')) return [ofAsset(asset)];
    if (effect?.kind !== 'edit')
      return projects.map((content) => ({ name: forecastOfTimeline(context.timeline).name, content }));
    return (effect.offshoots ?? []).map(({ commands }) => forecastOfTimeline(applyCommands(EMPTY_TIMELINE, commands)));
  };
  const made = earlier.flatMap(({ result, effect }) => projectsOf(result, effect));
  if (made.length > 0) return made;
  if (durationOf(context.timeline) > 0) return [forecastOfTimeline(context.timeline)];
  return earlier.flatMap(({ result: { asset } }) => (asset ? ofAsset(asset) : []));
}
