import { z } from 'zod';
import { phrase } from '../offline-planner/phrase.ts';
import { formatSeconds, framesPerSecond } from '../time.ts';
import { durationOf, endOf, type Item, itemsOf, mainItems } from '../timeline/timeline.ts';
import { count, quoted } from '../words.ts';
import { scope } from './inputs.ts';
import { defineTool, type Effect, type Tool } from './tool.ts';

const MAX_LINES = 20;

function answer(heading: string, lines: string[] = [], total = lines.length): Effect {
  const shown = lines.slice(0, MAX_LINES);
  const rest = total > shown.length ? [`and ${(total - shown.length).toLocaleString('en')} more`] : [];
  return { kind: 'answer', change: [heading, ...[...shown, ...rest].map((line) => `- ${line}`)].join('\n') };
}

const SHOW = '(show [me]|list|tell me [about]|describe|give me|summarise|summarize|check|inspect|see)';
const WHAT = "[tell me] (what (is|'s|are)|whats)";
const HAVE = '(do (i|we) [still] have|have (i|we) got|are there|(i|we) have|(ive|weve) got|there are)';

const lineFor = (item: Item) =>
  `${item.kind} ${quoted(item.name)}, ${formatSeconds(item.duration)} long, from ${formatSeconds(item.start)} to ${formatSeconds(endOf(item))}${'muted' in item && item.muted ? ', muted' : ''}`;

const listItems = (heading: string, items: Item[]) =>
  answer(heading, items.slice(0, MAX_LINES).map(lineFor), items.length);

const timeline = defineTool({
  name: 'inspect.timeline',
  description: "Report the timeline's length, size, frame rate and items, or describe some of its items.",
  input: z.object({ target: scope }),
  risk: 'reads',
  examples: ['how long is the video?', "what's on the timeline?"],
  phrases: [
    phrase(
      `[tell me] how (long|many (seconds|minutes) [long]) ((is|'s) {target:scope}|{target:scope} is|does {target:scope} (run|last)) [now|right now|in total|
        currently|altogether|at the moment|overall]`,
    ),
    phrase(
      `(${WHAT}|${SHOW}) (the|its|my) [total|current|overall] (length|duration|runtime|run time|running time|resolution|
        size|frame rate|framerate|fps|aspect ratio|dimensions) [of {target:scope}] [now|right now]`,
    ),
    phrase('what (resolution|size|frame rate|framerate|fps|aspect ratio) (is {:whole}|are we|am i) [in|at|using|on]'),
    phrase(
      `(${WHAT}|what ${HAVE}|${SHOW} (what ('s|is)|everything)|(what|which) clips (are|${HAVE})) [currently] (on|in)
        {:whole} [now|right now|at the moment|currently]|${SHOW} {:whole}|[tell me] (what|which) clips ${HAVE}`,
    ),
    phrase(
      `[tell me] how many (clips|items|tracks|videos) [${HAVE}|are|does {:whole} have] [(on|in) ({:whole}|here)]
        [now|right now]`,
    ),
    phrase(
      `(list [out]|describe|show me|tell me about) {target:items} [(on|in) {:whole}]|(list|show me) [all] [the]
        (clips|tracks)`,
    ),
    phrase('(which|what) (clip|one|video) is [the] (longest #by=longest|shortest #by=shortest)', ({ by }) => ({
      target: { by, kind: 'clip' },
    })),
    phrase("(which|what) (is|'s) {target:items}", (fields) => (fields.target?.by === 'only' ? undefined : fields)),
    phrase(
      `(when|where|what time|at what time) does {target:items} (start|end|begin|finish|appear|come in|show up)|
        what does {target:items} (say|read)|is {target:items} muted|(which|what) clips are muted`,
    ),
    phrase(
      `(is there|are there|(do|does) (i|we|{:whole}) have) [any|a] (music|titles|title|captions|subtitles|text)
        [(on|in) {:whole}]|(give me|show me) (a|an) (summary|overview|rundown) [of {:whole}]|
        is {:whole} {:aspect} [or {:aspect}]`,
    ),
  ],
  effect({ target }, context) {
    if (target) {
      const items = context.items(target);
      return listItems(`${count(items.length, 'item')}:`, items);
    }
    const { width, height, fps, tracks } = context.timeline;
    const items = itemsOf(context.timeline);
    const format = `${width}×${height} at ${Number(framesPerSecond(fps).toFixed(2))} fps`;
    const content = `${count(mainItems(context.timeline).length, 'clip')} on the main track, and ${count(items.length, 'item')} on ${count(tracks.length, 'track')} in all`;
    const length = formatSeconds(durationOf(context.timeline));
    return listItems(`The timeline is ${length} long, ${format}, with ${content}.`, items);
  },
});

const library = defineTool({
  name: 'inspect.library',
  description: 'List the media in the library, newest first.',
  input: z.object({}),
  risk: 'reads',
  examples: ["what's in my library?"],
  phrases: [
    phrase(
      `(${WHAT}|what ${HAVE}|${SHOW} (what ('s|is)|everything)) in (the|my|our) [media] library|
        ${SHOW} [all] (the|my|our) ([media] library|media|assets|files)`,
    ),
    phrase(
      `(what|which|how many) (media|assets|files|media files|footage) (${HAVE}|are|is)
        [available|in (the|my|our) [media] library]`,
    ),
  ],
  effect(_, { workspace }) {
    const { recent, total } = workspace.library;
    const lines = recent.map(({ kind, name, duration, origin }) =>
      [`${kind} ${quoted(name)}`, duration && formatSeconds(duration), origin && `made by ${origin.model}`]
        .filter(Boolean)
        .join(', '),
    );
    return answer(`The library holds ${count(total, 'file')}.`, lines, total);
  },
});

const credits = defineTool({
  name: 'inspect.credits',
  description: 'Report the credits that are available, held and spent.',
  input: z.object({}),
  risk: 'reads',
  examples: ['how many credits do I have left?'],
  phrases: [
    phrase(
      `[tell me] how (many credits|much (credit|budget|money)) [${HAVE}|are|is] [left|remaining|available]
        [(on|in) (my|the|our) account|right now]|how (many credits|much) have (i|we) (spent|used) [so far]`,
    ),
    phrase(
      `[${WHAT}|${SHOW}] [the|my|our] [current|remaining] (credits|credit balance|balance) [left|remaining]`,
      (_, { words }) => (/balance|left|remaining|\b(my|our)\b/i.test(words) ? {} : undefined),
    ),
  ],
  effect(_, { workspace }) {
    const { available, held, spent } = workspace.credits;
    const others = `${held.toLocaleString('en')} held and ${spent.toLocaleString('en')} spent`;
    return answer(`${count(available, 'credit')} available, ${others}.`);
  },
});

const runs = defineTool({
  name: 'inspect.runs',
  description: 'List the latest runs, with how they ended and what they spent.',
  input: z.object({}),
  risk: 'reads',
  examples: ['show my recent runs'],
  phrases: [
    phrase(
      `(${SHOW}|${WHAT}|what (was|were)) [the|my|our] [recent|last|latest|past|previous] (runs|run|run history|history|
        jobs)`,
    ),
    phrase(
      `what (did|have) (i|we|you) (do|done|run|ask for) (last [time]|recently|so far|before|earlier)|
        what was the last thing (i|we|you) (did|ran|asked for)|(what|how much) did (the|my) last run (do|cost)`,
    ),
  ],
  effect: (_, { workspace: { recentRuns } }) =>
    answer(
      recentRuns.length ? 'The latest runs, newest first:' : 'There are no earlier runs.',
      recentRuns.map(
        ({ id, request, status, spent }) => `${id}: ${quoted(request)}, ${status}, ${count(spent, 'credit')}`,
      ),
    ),
});

export const INSPECT_TOOLS: Tool[] = [timeline, library, credits, runs];
