import { analyse } from '../../activities/projects/analysers.ts';
import { analysisKey, NotAnalysed, NotLoaded, type RehearsalState } from '../../domain/planning/rehearsal-state.ts';
import { toolContextFor } from '../../domain/planning/tool-context.ts';
import type { Transcript } from '../../domain/projects/analysis.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { transcriptOfCues } from '../../domain/projects/transcript.ts';
import { toSeconds, toTicks } from '../../domain/time.ts';
import { applyCommands, type Command } from '../../domain/timeline/commands.ts';
import { append } from '../../domain/timeline/insert.ts';
import { EMPTY_TIMELINE, endOf, type Item } from '../../domain/timeline/timeline.ts';
import { FOOTAGE_TOOLS } from '../../domain/tools/footage/tools.ts';
import { workspaceSettings } from '../../domain/workspaces/workspace.ts';
import type { MediaKit } from '../support/media.ts';

export const subtitles = (...cues: [start: number, end: number, text: string][]): Transcript =>
  transcriptOfCues(cues.map(([start, end, text]) => ({ start: toTicks(start), end: toTicks(end), text })));

/** An item's start and end, in seconds to the hundredth. */
export const timesOf = (item: Item): number[] =>
  [item.start, endOf(item)].map((ticks) => Number(toSeconds(ticks).toFixed(2)));

/** A drawing that the face detector takes for a face, centred on `x` pixels: an expression of the time `t`. */
export function faceAt(x: string): string {
  const oval = (across: number, down: number, wide: number, high: number) =>
    `lt(hypot((abs(X-50)-${across})/${wide},(Y-80-(${down}))/${high}),1)`;
  const layers: [string, number[]][] = [
    [oval(9, -5, 2.5, 2.5), [30, 20, 20]],
    [oval(9, -5, 5, 2.6), [240, 240, 240]],
    [oval(9, -11, 6, 1.2), [60, 40, 30]],
    [oval(0, 6, 3.5, 2), [170, 115, 90]],
    [oval(0, 15, 8, 2.2), [160, 60, 60]],
    [oval(0, 0, 21, 28), [225, 175, 140]],
    [oval(0, -7, 24, 27), [60, 40, 30]],
    [oval(0, 70, 48, 42), [200, 30, 30]],
  ];
  const channel = (index: number) =>
    layers.reduceRight((under, [shape, rgb]) => `if(${shape},${rgb[index]},${under})`, `${[90, 130, 170][index]}`);
  const drawing = `trim=end_frame=1,scale=100:180,format=gbrp,geq=r='${channel(0)}':g='${channel(1)}':b='${channel(2)}'`;
  return `drawbox=c=0x5a82aa:t=fill,split[wall][sheet];[sheet]${drawing}[face];[wall][face]overlay=x='${x}-50'`;
}

/** A project in memory, whose footage tools see real analyses of real files. */
export function openCuttingRoom(kit: MediaKit) {
  const state = {
    chain: 'run',
    timeline: EMPTY_TIMELINE,
    workspace: { settings: workspaceSettings.parse({}) },
    focus: { selection: [] },
    assets: new Map(),
    analyses: new Map(),
  } as unknown as RehearsalState;
  let steps = 0;

  function edit(...commands: Command[]): void {
    state.timeline = applyCommands(state.timeline, commands);
  }

  function toolContext() {
    const progress = { results: new Map(), pending: new Map(), promised: new Map(), makers: new Map() };
    return toolContextFor(steps, state, { ...progress, timeline: state.timeline }, new Set());
  }

  async function effectOf(name: string, input: object) {
    const tool = FOOTAGE_TOOLS.find((each) => each.name === `footage.${name}`);
    try {
      return tool.effect(tool.input.parse(input), toolContext());
    } catch (error) {
      if (error instanceof NotLoaded) {
        for (const request of error.wanted.analyses) state.analyses.set(analysisKey(request), null);
      } else if (error instanceof NotAnalysed) {
        for (const { asset, kind } of error.requests) {
          const transcript = state.analyses.get(analysisKey({ asset, kind: 'transcript' })) as Transcript;
          const result = await analyse(kit.services, state.assets.get(asset), kind, undefined, transcript);
          state.analyses.set(analysisKey({ asset, kind }), result);
        }
      } else throw error;
      return effectOf(name, input);
    }
  }

  return {
    edit,
    assets: state.assets as Map<string, Asset>,
    get timeline() {
      return state.timeline;
    },

    async add(path: string, transcript?: Transcript): Promise<void> {
      const asset = await kit.asset(path);
      state.assets.set(asset.id, asset);
      if (transcript) state.analyses.set(analysisKey({ asset: asset.id, kind: 'transcript' }), transcript);
      steps++;
      edit(...append(state.timeline, asset, toolContext().newId));
    },

    async run(name: string, input = {}) {
      steps++;
      const { change, commands, offshoots = [] } = await effectOf(name, input);
      edit(...commands);
      return { change, shorts: offshoots.map((short) => applyCommands(EMPTY_TIMELINE, short.commands)) };
    },
  };
}
