import { traitsIn } from '../purchases/voices.ts';
import type { Character } from './board.ts';

const wordSet = (words: string) => new Set(words.trim().split(/\s+/));

const FEMALE =
  wordSet(`she her hers herself woman girl lady female mum mom mother mama grandma granny gran grandmother nan nana aunt
  sister daughter wife bride queen princess waitress actress hostess businesswoman witch mrs ms miss madam abigail ada aisha alice
  amara amelia amy ana anna anne ava beth bella carla carmen charlotte chloe claire clara dana diana elena eliza elizabeth ella emily emma
  eva eve fatima fiona freya grace hana hannah helen ines iris isabel isla ivy jane jen jenny jess jessica joan julia june karen
  kate katie laura layla leah leila lena lila lily linda lisa lucia lucy luna maggie mara margaret margot maria marta martha mary maya
  megan mei mia mina mira molly nadia naomi nell nina nora olivia priya rachel rebecca rita rosa rose ruby ruth sara sarah sofia sophia
  sophie susan tara tess tessa vera yuki zara zoe`);
const MALE =
  wordSet(`he him his himself man boy guy gentleman male dad father papa grandpa grandad grandfather uncle brother son husband
  groom king prince waiter businessman fisherman salesman postman wizard mr sir beard bearded moustache adam ahmed alan ali andrew arjun arthur
  ben bill bob brian carlos dan daniel dave david dev diego ed eli eric ethan felix finn frank fred gary george greg gus hank harry
  henry hugo ian ivan jack jake james jim joe john jonah jonas jose josh juan kenji kevin leo liam lucas luis luke marco marcus mark
  matt max michael mike milo nick noah oliver omar oscar otto owen paul pete peter raj ravi ray richard rob robert ryan simon steve
  theo thomas tim tom tomas tony victor walter will william`);

const wordsIn = (text: string): string[] =>
  text
    .toLowerCase()
    .normalize('NFD')
    .replace(/\p{M}/gu, '')
    .match(/\p{L}+/gu) ?? [];

/** The first word that suggests one: a pronoun, a noun such as "mum", or a common given name. */
export function sexIn(text: string): 'female' | 'male' | undefined {
  const word = wordsIn(text).find((each) => FEMALE.has(each) || MALE.has(each));
  return word === undefined ? undefined : FEMALE.has(word) ? 'female' : 'male';
}

const OF_A_PERSON = ['British', 'American', 'Australian', 'Scottish', 'child', 'young', 'older'];

/** A guess at how a character sounds, for one who was given no voice. The card shows it. */
export function likelyVoice({ name, look }: Pick<Character, 'name' | 'look'>, more = ''): string {
  const years = Number(/(?:^|, )(?:aged? )?(\d{1,2})(?=,|$| years)/.exec(look)?.[1] ?? 35);
  const age = years < 13 ? 'child' : years < 30 ? 'young' : years >= 50 || /^(gran|nan)/i.test(name) ? 'older' : '';
  const traits = traitsIn(`${name}, ${look}, ${age}`).filter((trait) => OF_A_PERSON.includes(trait));
  // "His daughter" and "Tom's wife" say nothing by their first word.
  const own = look.replace(/\b(?:his|her|\p{L}+['’]s)\b/giu, '');
  return [sexIn(`${own} ${name} ${more}`) ?? [], traits].flat().join(', ');
}
