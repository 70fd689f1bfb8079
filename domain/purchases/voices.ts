import { greatest } from 'd3-array';
import { isDraft, type Model } from './models.ts';
import { ALL_KNOWN_VOICES, type KnownVoice, voicesOf } from './voice-lists.ts';

// A voice is asked for by name, by description or by both: "Florence", "female, British", "Florence, female, British".
// The name is used on a model that has it, and the description on any other.

/** Each trait: its weight in a match, and the words that ask for it. */
const TRAITS: Record<string, [weight: number, words: string]> = {
  female: [16, "female|woman|woman's|women|feminine|lady|girl|girl's|slt"],
  male: [16, "male|man|man's|masculine|gentleman|boy|boy's|guy"],
  British: [4, 'british|english|uk|london|scottish|scots|welsh|posh'],
  American: [4, 'american|us|usa|canadian'],
  Australian: [4, 'australian|aussie'],
  Scottish: [2, 'scottish|scots'],
  ...Object.fromEntries(
    'Irish Indian French German Spanish Italian Nigerian Japanese'.split(' ').map((accent) => [accent, [2, accent]]),
  ),
  child: [2, "child|child's|kid|kid's|boy|girl"],
  young: [2, 'young|younger|youthful|teen|teenage|teenager|child|kid|boy|girl|20s|twenties'],
  older: [2, 'old|older|elderly|mature|senior|[5-9]0s|fifties|sixties|seventies|eighties'],
  deep: [1, 'deep|low|baritone|gravelly|gruff|dramatic|husky'],
  warm: [1, 'warm|reassuring|kind'],
  soft: [1, 'soft|gentle|quiet|soothing'],
  calm: [1, 'calm|relaxed|steady'],
  upbeat: [1, 'upbeat|energetic|bright|cheerful|lively|excited|enthusiastic'],
  friendly: [1, 'friendly|casual|conversational|natural'],
  crisp: [1, 'crisp|clear|professional|authoritative|confident|serious|firm'],
};
const PATTERNS = Object.entries(TRAITS).map(
  ([trait, [, words]]) => [trait, new RegExp(`\\b(?:${words})\\b`, 'i')] as const,
);

export const traitsIn = (words: string): string[] =>
  PATTERNS.flatMap(([trait, pattern]) => (pattern.test(words) ? trait : []));

const isCalled = (wanted: string) => (voice: KnownVoice) =>
  voice.id === wanted || voice.name.toLowerCase() === wanted.toLowerCase();

interface Wish {
  /** Given unless the whole of it is a description. */
  name?: string;
  description: string;
}

function wishIn(voice: string, voices: KnownVoice[]): Wish {
  const [first = '', ...rest] = voice.split(',').map((part) => part.trim());
  const describes = (word: string) => traitsIn(word).length > 0;
  const words = first.split(' ');
  // On a model whose voices are not known, any one word may be an id.
  const isId = words.length === 1 && (voices.length === 0 || /[\d_]|-(?!\w*(?:ed|en|ing)$)/.test(first));
  const readsAsName = isId || / [-–—] /.test(first) || words.every((word) => /^\P{Ll}/u.test(word));
  const isName = voices.some(isCalled(first)) || (first && readsAsName && !words.every(describes));
  return isName ? { name: first, description: rest.join(', ') } : { description: voice.trim() };
}

export interface Casting {
  /** Undefined if the model has no known voices, and so uses its own default. */
  voice?: KnownVoice;
  description: string;
  /** The sex, accent or age that was asked for, and that this voice lacks. */
  lacks: string[];
  /** Nothing in the wish meant anything on this model. */
  unknown?: boolean;
}

/** The voice that a wish names. A name that Greenlight does not know is left to a paid provider to look up. */
function namedBy({ name }: Wish, model: Model): KnownVoice | undefined {
  if (!name) return undefined;
  const known = voicesOf(model).find(isCalled(name));
  const isAnothers = isDraft(model) || model.voices || ALL_KNOWN_VOICES.some(isCalled(name));
  return known ?? (isAnothers ? undefined : { name, id: name, sounds: '' });
}

/**
 * Gives each wish a voice of the model. Named voices are given first, then the others get the nearest that is least in
 * use, so speakers differ for as long as there are voices of their sex.
 */
export function castVoices(model: Model, wanted: readonly string[]): Casting[] {
  const voices = voicesOf(model);
  const wishes = wanted.map((each) => wishIn(each, voices));
  const named = wishes.map((wish) => namedBy(wish, model));
  const uses = new Map(named.map((voice) => [voice?.id, 1]));
  return wishes.map(({ name = '', description }, index) => {
    const given = named[index];
    if (given) return { voice: given, description, lacks: [] };
    const asked = traitsIn(description);
    const traits = asked.length ? asked : traitsIn(ALL_KNOWN_VOICES.find(isCalled(name))?.sounds ?? '');
    const has = ({ sounds }: KnownVoice, trait: string) => sounds.split(', ').includes(trait);
    const weightOf = (trait: string) => TRAITS[trait]?.[0] ?? 0;
    const fit = (voice: KnownVoice) =>
      traits.reduce(
        (score, trait) => score + (has(voice, trait) ? weightOf(trait) : 0),
        -12 * (uses.get(voice.id) ?? 0),
      );
    const voice = greatest(voices, fit);
    uses.set(voice?.id, (uses.get(voice?.id) ?? 0) + 1);
    const unknown = Boolean(name || description) && traits.length === 0;
    return {
      voice,
      description,
      unknown,
      lacks: asked.filter((trait) => weightOf(trait) > 1 && !(voice && has(voice, trait))),
    };
  });
}

/** The voice for one order. ElevenLabs looks a name up in the account itself, and what means nothing here is left to the provider. */
export function voiceForOrder(model: Model, wanted: string): string {
  if (model.provider === 'elevenlabs' && wishIn(wanted, []).name === wanted) return wanted;
  const [{ voice, unknown } = {}] = castVoices(model, [wanted]);
  return voice && !unknown ? voice.id : wanted;
}
