import { cutsOf, sizeOf } from '../films/deliverables.ts';
import type { StepResult } from '../planning/step.ts';
import type { Asset, MediaFacts } from '../projects/asset.ts';
import { applyCommands } from '../timeline/commands.ts';
import { durationOf, EMPTY_TIMELINE, itemsOf, mainItems, type Timeline } from '../timeline/timeline.ts';
import type { Effect, ToolContext } from '../tools/tool.ts';

/** One file that a run is expected to end up with. */
interface ExpectedFile {
  name: string;
  /** Absent for a project that an earlier attempt made. */
  facts?: MediaFacts;
  /** Hashed into the plan: it differs whenever the file's content would. */
  content: unknown;
}

export const expectedAsset = (asset: Asset): ExpectedFile => ({ name: asset.name, facts: asset, content: asset.id });

function expectedRender(timeline: Timeline): ExpectedFile {
  const { width, height, fps } = timeline;
  const hasPicture = itemsOf(timeline).some(({ kind }) => kind !== 'audio');
  return {
    name: mainItems(timeline)[0]?.name ?? '',
    facts: { kind: hasPicture ? 'video' : 'audio', duration: durationOf(timeline), picture: { width, height, fps } },
    content: timeline,
  };
}

/** What `deliverablesOf` will find once the earlier steps have run. */
export function expectedFiles(context: ToolContext): ExpectedFile[] {
  const earlier = context.earlier();
  const ofAsset = (asset: string) => expectedAsset(context.asset({ asset }));
  const projectsOf = ({ asset, projects = [] }: StepResult, effect?: Effect): ExpectedFile[] => {
    if (asset && (projects.length > 0 || effect?.kind === 'film')) return [ofAsset(asset)];
    if (effect?.kind !== 'edit')
      return projects.map((content) => ({ name: expectedRender(context.timeline).name, content }));
    return (effect.offshoots ?? []).map(({ commands }) => expectedRender(applyCommands(EMPTY_TIMELINE, commands)));
  };
  const made = earlier.flatMap(({ result, effect }) => projectsOf(result, effect));
  if (made.length > 0) return made;
  if (durationOf(context.timeline) > 0) return [expectedRender(context.timeline)];
  return earlier.flatMap(({ result: { asset } }) => (asset ? ofAsset(asset) : []));
}

/** The video of this shape, if the file is the master of a film that has one too. */
export function expectedCut(context: ToolContext, master: ExpectedFile, shape: string) {
  const label = shape.replace(':', 'x');
  const { result, effect } = context.earlier().find(({ result: { asset } }) => asset === master.content) ?? {};
  const made = result?.extras?.find(({ suffix }) => suffix === `-${label}`);
  if (made) return { label, file: expectedAsset(context.asset({ asset: made.asset })) };
  if (effect?.kind !== 'film' || !cutsOf(effect.brief).some((cut) => cut.label === label)) return undefined;
  const picture = { ...effect.output.picture, ...sizeOf(effect.brief, { shape }) };
  return { label, file: { ...master, facts: { ...effect.output, picture } } };
}
