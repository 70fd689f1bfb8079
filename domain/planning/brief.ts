import { Refusal } from '../errors.ts';
import { MICROS_PER_CREDIT } from '../purchases/models.ts';
import { quoted } from '../words.ts';

/** A request written in sections. Lists hold one entry for each line of their section. */
export interface Brief {
  outcome: string;
  /** Names of library assets. */
  inputs: string[];
  /** The name of a project. */
  saveTo?: string;
  /** In credits. */
  budget?: number;
  /** The entries of "Done when", and those of "Limits" other than the budget. */
  conditions: string[];
  askBefore: string[];
}

const SECTION =
  /^ {0,3}(#{1,6} +)?[*_]{0,2}(outcome|inputs?|limits?|save to|done when|ask me before)[*_]{0,2}(?: *:[*_]{0,2} *(.*)| *#* *)$/i;
const NOTHING = /^(none|nothing|n\/a|-)?$/i;
const MONEY = /\$ ?(\d[\d,]*(?:\.\d+)?)|(\d[\d,]*(?:\.\d+)?) ?(credits?|dollars?|usd)\b/i;
const BUDGET_WORDS =
  /\b(budget|spend|spending|costs?|use|at|most|max|maximum|of|is|no|not|do|don['’]?t|more|less|than|up|to|under|within|over|exceed|stay|keep|it|total|in|cap|limit|a|the|credits?)\b|[\s:.*]/gi;

/** Credits, from "200 credits" or "$2". */
export function creditsIn(text: string): number | undefined {
  const [found, dollars, amount, unit = 'dollars'] = MONEY.exec(text) ?? [];
  if (!found) return undefined;
  const figure = dollars ?? amount ?? '';
  if (!/^(\d+|\d{1,3}(,\d{3})+)(\.\d{1,2})?$/.test(figure)) {
    throw new Refusal('bad_input', `${quoted(found)} could be read in two ways. Write it like 1500 credits or $2.50.`);
  }
  const value = Number(figure.replaceAll(',', ''));
  return /^credit/i.test(unit) ? Math.floor(value) : Math.round((value * 1e6) / MICROS_PER_CREDIT);
}

function sectionsOf(request: string): { sections: Map<string, string[]>; preamble: string[]; headed: boolean } {
  const sections = new Map<string, string[]>();
  const preamble: string[] = [];
  let [lines, headed] = [preamble, false];
  for (const line of request
    .replace(/^\uFEFF/, '')
    .replace(/\p{Zs}/gu, ' ')
    .split(/\r\n?|\n/)) {
    const [, marks, title, rest = ''] = SECTION.exec(line.trimEnd()) ?? [];
    if (!title) {
      // A heading at the top is only the brief's own title.
      if (lines !== preamble || !/^ *#/.test(line)) lines.push(line);
      continue;
    }
    const name = title.toLowerCase().replace(/s$/, '');
    headed ||= Boolean(marks);
    lines = sections.get(name) ?? [];
    lines.push(rest);
    sections.set(name, lines);
  }
  return { sections, preamble, headed };
}

const entriesOf = (lines: string[] = [], separator = /;/) =>
  lines
    .flatMap((line) => line.replace(/^\s*(?:[-*+•]|\d+[.)]) +(?:\[[ x]\] +)?/i, '').split(separator))
    .map((entry) => entry.trim().replace(/\.$/, ''))
    .filter((entry) => !NOTHING.test(entry));

function nameIn(entry: string, section: string, wanted: string): string {
  const name = entry.replace(/^["'`“‘](.*)["'`”’]$/, '$1');
  if (/[/\\]|^~/.test(name))
    throw new Refusal('bad_input', `"${section}" names ${wanted}, never a path or an address: ${quoted(name)}.`);
  return name;
}

/** The brief in a request, if it is one. */
export function briefIn(request: string): Brief | undefined {
  const { sections, preamble, headed } = sectionsOf(request);
  if (sections.size < (headed || sections.has('outcome') ? 1 : 2)) return undefined;
  const outcome = [...preamble, ...(sections.get('outcome') ?? [])].join('\n').trim();
  if (!outcome) throw new Refusal('bad_input', 'The brief needs an "Outcome" section that says what to make.');

  const limits = entriesOf(sections.get('limit'), /;|(?<=credits|seconds|dollars|\$[\d.]{1,9}), /i);
  const amounts = limits.map((limit) => creditsIn(/^budget\W*[\d,]+$/i.test(limit) ? `${limit} credits` : limit));
  const budgets = amounts.filter((amount) => amount !== undefined);
  const saysMore = (limit: string) =>
    limit
      .replace(MONEY, '')
      .replace(BUDGET_WORDS, '')
      .replace(/^[\d,]+$/, '') !== '';
  const unpriced = limits.find(
    (limit, index) => amounts[index] === undefined && /\b(budget|spend|credits|cost)\b|[$€£]/i.test(limit),
  );
  if (unpriced)
    throw new Refusal('bad_input', `The limit ${quoted(unpriced)} gives no amount. Write it like 200 credits or $2.`);
  const [saveTo, second] = entriesOf(sections.get('save to'));
  if (second) throw new Refusal('bad_input', '"Save to" names one project.');

  return {
    outcome,
    inputs: entriesOf(sections.get('input'), /;|(?<=\.\w{3,4}["'`]?), */).map((entry) =>
      nameIn(entry, 'Inputs', 'library assets'),
    ),
    saveTo: saveTo && nameIn(saveTo.replace(/^(?:the )?project:? +(?=\S)/i, ''), 'Save to', 'a project'),
    budget: budgets.length ? Math.min(...budgets) : undefined,
    conditions: [
      ...limits.filter((limit, index) => amounts[index] === undefined || saysMore(limit)),
      ...entriesOf(sections.get('done when')),
    ],
    askBefore: entriesOf(sections.get('ask me before')),
  };
}
