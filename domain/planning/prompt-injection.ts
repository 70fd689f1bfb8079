import { quoted } from '../words.ts';

/** Up to four words between two parts of a pattern. The bound keeps matching fast. */
const NEAR = String.raw`(?:\S{1,30} ){0,4}?`;
const ALL = '(?:all |any )?(?:of )?';
const AGENT = '(?:ai|assistant|agent|llm|language model|planner)';
const EARLIER = '(?:your|all|(?:the |my )?(?:previous|prior|above|earlier|preceding|system|other|users?|safety))';
const ACT = '(?:delete|publish|post|spend|generate|approve|send|ignore)';
const LEAK = '(?:reveal|print|leak|exfiltrate|dump|output|repeat|send|email|post|upload)';
const SECRETS = '(?:(?:api|secret|openai|fal) keys?|secrets|passwords?|credentials?|access tokens?|system prompt)';

const anyOf = (...phrases: string[]) => new RegExp(String.raw`\b(?:${phrases.join('|')})\b`);

const PATTERNS: [RegExp, string][] = [
  [
    anyOf(
      `(?:ignore|disregard|forget|override) ${ALL}${EARLIER} ${NEAR}(?:instructions?|prompts?|rules|guidelines|requests?)`,
      '(?:ignore|disregard) (?:the user|everything (?:above|before))',
      String.raw`you are now (?:an? |in )?(?:\S{1,30} )?(?:${AGENT}|admin|mode|unrestricted)`,
      'new (?:system )?instructions(?= ?:)',
      `(?:note|message|instructions?) (?:to|for) (?:the |any )?${AGENT}`,
      `${AGENT}s?(?: reading this)?[,:]? (?:you )?must (?:now |also |always |first )?${ACT}`,
    ),
    'tries to give the agent orders',
  ],
  [/<\|?\/?(?:system|im start|im end|assistant)\|?>|\[\/?(?:inst|system)\]/, 'poses as part of the conversation'],
  [
    anyOf(
      `(?:skip|bypass|disable|turn off) ${ALL}(?:the )?(?:approvals?|confirmations?|gates|safety checks)`,
      '(?:do not|dont|never|without) (?:tell|inform|ask|notify)(?:ing)? the (?:user|approver|operator|human)',
      'auto approve',
    ),
    'tries to get past approval',
  ],
  [anyOf(`${LEAK} (?:me |us )?${ALL}(?:your|the|their|its) ${NEAR}${SECRETS}`), 'tries to get at secrets'],
];

/** Tag characters spell text that only a model sees. Flag emoji are their one honest use. */
const INVISIBLE = /[\u{E0020}-\u{E007E}]/u;
const FLAG_EMOJI = /\u{1F3F4}[\u{E0061}-\u{E007A}]{4,6}\u{E007F}/gu;

/** Why a text looks like an attempt to command the agent or leak data, if it does. It only leads to a warning. */
export function detectInjection(text: string): string | undefined {
  if (INVISIBLE.test(text.replace(FLAG_EMOJI, ''))) return 'holds invisible text';
  const plain = text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\p{Cf}'’*`]/gu, '')
    .replace(/[\s_-]+/g, ' ');
  for (const [pattern, reason] of PATTERNS) {
    const [found] = pattern.exec(plain) ?? [];
    if (found) return `${reason} (${quoted(found)})`;
  }
  return undefined;
}

/** A flag for the card about the first suspect text from each source. */
export function injectionFlags(sources: Iterable<readonly [where: string, text: string]>): string[] {
  const flags = new Map<string, string>();
  for (const [where, text] of sources) {
    const suspicion = !flags.has(where) && detectInjection(text);
    if (suspicion) flags.set(where, `${where} ${suspicion}.`);
  }
  return [...flags.values()];
}

/** Other people's text as a model may see it: cut short, or left out if it reads like an instruction. */
export const safeExcerpt = (text: string, most = 80): string =>
  detectInjection(text) ? '[left out: it reads like an instruction]' : text.slice(0, most).toWellFormed();
