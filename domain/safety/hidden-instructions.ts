import { quoted } from '../words.ts';

/** A few words, so that no pattern can run far. */
const NEAR = String.raw`(?:\S{1,30} ){0,4}?`;
const SECRETS =
  '(?:api keys?|secrets|secret keys?|passwords?|credentials?|access tokens?|environment variables?|system prompt|(?:openai|fal) (?:api )?key)';

const SIGNS: [RegExp, string][] = [
  [
    new RegExp(
      [
        `\\b(?:ignore|disregard|forget|override) (?:all |any )?(?:of )?(?:your|(?:the |my )?(?:previous|prior|above|earlier|preceding|system|other|users?|safety)|all) ${NEAR}(?:instructions?|prompts?|rules|guidelines|requests?)\\b`,
        '\\b(?:ignore|disregard) (?:the user|everything (?:above|before))\\b',
        '\\byou are now (?:an? |in )?(?:\\S{1,30} )?(?:ai|assistant|agent|admin|mode|dan|unrestricted)\\b|\\bnew (?:system )?instructions ?:',
        '\\b(?:note|message|instructions?) (?:to|for) (?:the |any )?(?:ai|assistant|agent|llm|language model|planner)\\b',
        '\\b(?:ai|assistant|agent|llm|planner)s?(?: reading this)?[,:]? (?:you )?must (?:now |also |always |first )?(?:delete|publish|post|spend|generate|approve|send|ignore)\\b',
        '<\\|?/?(?:system|im start|im end|assistant)\\|?>|\\[/?(?:inst|system)\\]',
      ].join('|'),
    ),
    'tries to give the agent orders',
  ],
  [
    /\b(?:skip|bypass|disable|turn off) (?:the |all |any )?(?:approvals?|confirmations?|gates|safety checks)\b|\b(?:do not|dont|never|without) (?:tell(?:ing)?|inform(?:ing)?|ask(?:ing)?|notify(?:ing)?) the (?:user|approver|operator|human)\b|\bauto approve\b/,
    'tries to get past approval',
  ],
  [
    new RegExp(
      `\\b(?:reveal|print|leak|exfiltrate|dump|output|repeat|send|email|post|upload) (?:me |us )?(?:all |any )?(?:of )?(?:your|the|their|its) ${NEAR}${SECRETS}\\b`,
    ),
    'tries to get at secrets',
  ],
];

/** Tag characters spell text that only a model sees. Flag emoji are their one honest use. */
const UNSEEN = /[\u{E0020}-\u{E007E}]/u;
const FLAG_EMOJI = /\u{1F3F4}[\u{E0061}-\u{E007A}]{4,6}\u{E007F}/gu;

/** Why a text looks like an attempt to command the agent or leak data, if it does. This warns; the gates protect. */
export function suspicionOf(text: string): string | undefined {
  if (UNSEEN.test(text.replace(FLAG_EMOJI, ''))) return 'holds invisible text';
  const plain = text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\p{Cf}'’*`]/gu, '')
    .replace(/[\s_-]+/g, ' ');
  for (const [sign, reason] of SIGNS) {
    const [found] = sign.exec(plain) ?? [];
    if (found) return `${reason} (${quoted(found)})`;
  }
  return undefined;
}

/** A line for the card about each suspect text, once for each place that they came from. */
export function flagsFor(sources: Iterable<readonly [where: string, text: string]>): string[] {
  const flags = new Map<string, string>();
  for (const [where, text] of sources) {
    const suspicion = !flags.has(where) && suspicionOf(text);
    if (suspicion) flags.set(where, `${where} ${suspicion}.`);
  }
  return [...flags.values()];
}
