import { requireWithin } from '../../limits.ts';
import { isTypoOf } from '../../offline-planner/tokens.ts';
import { traitsIn } from '../../purchases/voices.ts';
import { listed, quoted, truncated } from '../../words.ts';
import { type Character, isNarrator, MAX_CAST } from '../board.ts';
import { likelyVoice, sexIn } from '../likely-voice.ts';
import { displayName, HAS_NO_FACE, nameKey } from './cues.ts';
import type { Screenplay } from './elements.ts';
import { type Mention, mentionFinder } from './mentions.ts';

/** A character who is introduced as screenplays do, in capitals with an age, though they may never speak. */
const INTRODUCED =
  /(?<![\p{L}.] ?\p{Lu}?)(\p{Lu}{2,20}(?: \p{Lu}{2,20})?)(?= \((?:early |mid-? ?|late )?\d|, (?:early |mid-? ?|late )?\d\ds?\b)/gu;
const NOT_A_VERB =
  /^(?:glasses|jeans|overalls|freckles|scrubs|dreadlocks|braids|boots|sleeves|eyes|hands|arms|headphones|curls|\w+ties|\w+ous|\w+ss|his|always)\b/;
const STARTS_ACTION = /^(?:\w+ly )?(?:[a-z]+s|and|then|who|but|sat|stood)\b/;

/** "The mechanic, 50s, grey braid, frowns" and "A young WOMAN (red scarf) waves" give a look. */
function lookAt(text: string, { start, end }: Mention): string {
  const before = /\b(?:an?|the) ((?:[\p{Ll}-]+,? ){1,3})$/iu.exec(text.slice(Math.max(0, start - 60), start))?.[1];
  const after = text.slice(end, end + 400).replace(/^ \p{Lu}{2,}\b/u, '');
  const [bracket = '', inside] = /^ ?\(([^()]*)\)/.exec(after) ?? [];
  const [, clauses = ''] = /^, ([^.;!?]*)/.exec(after.slice(bracket.length)) ?? [];
  const parts = clauses.split(/, | - |—/);
  const acts = parts.findIndex((part) => STARTS_ACTION.test(part) && !NOT_A_VERB.test(part));
  const adjectives = before && !/\b(?:of|to|at|in|on|and|with|\w+s) /.test(before) ? before.trim() : '';
  return [inside, ...(acts < 0 ? parts : parts.slice(0, acts)), adjectives].filter(Boolean).join(', ');
}

export interface Roles {
  characters: Character[];
  /** By the script's name for them: the name on the board. */
  nameOf(speaker: string): string;
  mentionsIn(text: string): Mention[];
  flags: string[];
}

function unknownSpeakers(unknown: string[], others: string[], hasList: boolean): string[] {
  if (unknown.length === 0) return [];
  const named = unknown.map((name) => {
    const near = others.find(
      (other) => isTypoOf(nameKey(name), nameKey(other)) || isTypoOf(nameKey(other), nameKey(name)),
    );
    return near ? `${quoted(name)} (did you mean ${near}?)` : quoted(name);
  });
  const [label, are, get] = unknown.length > 1 ? ['speakers', 'are', 'each gets'] : ['speaker', 'is', 'gets'];
  const where = hasList ? "the script's list of characters" : "the workspace's cast";
  return [
    `Unknown ${label}: ${listed(named)} ${are} not in ${where} or described in the action, so ${get} a new look and voice.`,
  ];
}

/** Who is in a screenplay. `given` are characters from outside it, whose looks, pictures and voices come first. */
export function rolesIn({ cast, elements }: Screenplay, given: readonly Character[]): Roles {
  const speeches = elements.filter((each) => each.kind === 'speech');
  const actions = elements.flatMap((each) => (each.kind === 'action' ? each.text : []));
  const speakers = [...new Set(speeches.flatMap(({ speaker }) => speaker || []))];
  const introduced = actions.flatMap((text) =>
    [...text.matchAll(INTRODUCED)].map(([, name = '']) => displayName(name)),
  );

  // A list may give in full a name that the speeches shorten: "Maya Chen" and "MAYA".
  const roles = new Map<string, Character>();
  const shortFor = (name: string) =>
    speakers.find((each) => nameKey(name).split(' ').includes(nameKey(each)) && !speakers.includes(name)) ?? name;
  requireWithin(new Set([...speakers, ...cast.map(({ name }) => name)]).size, MAX_CAST - 1, 'Characters in the script');
  for (const name of [
    ...speakers,
    ...[...cast.map((each) => each.name), ...introduced.slice(0, MAX_CAST)].map(shortFor),
  ]) {
    if (!isNarrator(name) && !roles.has(nameKey(name)) && roles.size < MAX_CAST - 1)
      roles.set(nameKey(name), { name, look: '' });
  }
  const known = new Set<string>();
  const heard = new Map<string, string>();
  for (const { name, description } of cast) {
    const role = roles.get(nameKey(shortFor(name)));
    const [look = '', voice] = description.split(/[.,;]? ?\bvoice: /i);
    if (role) role.look = look;
    if (voice || !role || /\b(voice|accent)\b/i.test(description))
      heard.set(role ? role.name : '', voice ?? description);
    known.add(role?.name ?? '');
  }
  for (const each of given) {
    const role = roles.get(nameKey(each.name));
    roles.set(nameKey(each.name), { ...each, look: each.look || role?.look || '' });
    known.add(each.name);
  }

  const mentionsIn = mentionFinder([...roles.values()].map(({ name }) => name));
  const clues = new Map<string, string>();
  for (const text of actions) {
    const mentions = mentionsIn(text);
    for (const [index, mention] of mentions.entries()) {
      const role = roles.get(nameKey(mention.name));
      if (role && !role.look && !known.has(role.name)) role.look = lookAt(text, mention);
      const said = text.slice(mention.end, Math.min(mentions[index + 1]?.start ?? Infinity, mention.end + 300));
      const pronoun = /\b(?:she|he|(?:her|him)self|his|her(?= \p{Ll}))\b/iu.exec(said)?.[0];
      // The action may give in full a name that the speeches shorten: "DR. AMARA OKAFOR".
      const givenName = /(\p{Lu}{2,}) $/u.exec(text.slice(Math.max(0, mention.start - 30), mention.start))?.[1] ?? '';
      const clue = sexIn(givenName) ? givenName : pronoun;
      if (clue && !clues.has(mention.name)) clues.set(mention.name, clue);
      known.add(mention.name);
    }
  }
  const nameOf = (speaker: string) => roles.get(nameKey(speaker))?.name ?? speaker;
  for (const { speaker, direction } of speeches) {
    const describes =
      /\b(?:fe)?male\b|\b(?:woman|man|accent)\b|\b[2-9]0s\b/i.test(direction) && !/^to /i.test(direction);
    if (describes && !heard.has(nameOf(speaker))) heard.set(nameOf(speaker), direction);
  }

  const voiceFor = (role: Character) => {
    const guess = likelyVoice(role, clues.get(role.name));
    const asked = traitsIn(heard.get(role.name) ?? '');
    const traits = asked.some((trait) => /male$/.test(trait)) ? asked : [...new Set([...traitsIn(guess), ...asked])];
    return role.voice ?? (traits.join(', ') || undefined);
  };
  const speaking = new Set(speakers.map(nameOf));
  const narrator = traitsIn(heard.get('') ?? '').join(', ');
  const characters = [...roles.values()].map((role) => ({
    ...role,
    look: truncated(role.look, 1000),
    ...(speaking.has(role.name) && { voice: voiceFor(role) }),
  }));
  const unknown = [...speaking].filter((name) => !known.has(name) && !heard.has(name) && !HAS_NO_FACE.test(name));
  return {
    characters:
      narrator && !roles.has('narrator')
        ? [...characters, { name: 'Narrator', look: '', voice: narrator }]
        : characters,
    nameOf,
    mentionsIn,
    flags: unknownSpeakers(unknown, [...known, 'Narrator'], cast.length > 0),
  };
}
