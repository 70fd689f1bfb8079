import { withoutUndefined } from '../lists.ts';
import type { WordReference } from '../transcripts/reference.ts';
import { type Phrase, phrase, type Slots } from './phrase.ts';

const SPEAKER = '(he|she|they|i|we|it|someone|somebody|anyone|(the|my|our) (speaker|host|guest|presenter|narrator))';
const SAYS = `${SPEAKER} [first #place=1|last #place=-1] (say|says|said|mention|mentions) [the (word|words|phrase)]`;
/** What people say too often. These need no quotes after "every", since they can mean nothing else there. */
const TIC = '(thank you #says=thank_you|sorry #says=sorry|okay #says=okay|um #says=um|uh #says=uh)';
const WHICH = '[the] ({nth:ordinal}|last #place=-1)';

function referenceOf(fields: { says?: string; every?: string; nth?: number; place?: string; sentence?: string }) {
  const { says, every, nth, place, sentence } = fields;
  const which = every ? 'every' : (nth ?? (place ? Number(place) : undefined));
  return says ? withoutUndefined<WordReference>({ says, which, sentence: sentence ? true : undefined }) : undefined;
}

export const SPEECH_PHRASES: { [Kind in keyof Slots]?: Phrase<Slots[Kind]>[] } = {
  said: [
    phrase(
      `([the (part|bit|moment|place)|the (sentence|line) #sentence=yes] (where|when|as|while|in which)|
        ((every|each) (time|place) [that|where]|whenever|wherever|everywhere) #every=yes|
        (every|each) (sentence|line) (where|in which) #every=yes #sentence=yes|${WHICH} time [that]) ${SAYS} {says:literal}`,
      referenceOf,
    ),
  ],
  quote: [
    phrase(
      `([the] [word|words|phrase]|${WHICH} [word|phrase|mention of]|
        (every|each|all [of] [the]) [word|(mention|mentions|instance|instances|use|uses) of] #every=yes|
        (the|(every|each) #every=yes) (sentence|line) [with|containing|that (says|has)] #sentence=yes)
        {says:text} [(everywhere|every time|each time|throughout) #every=yes]`,
      // A title or a clip may be named in quotes too, and then that is what is meant.
      (fields, { findItems, words }) =>
        findItems({ by: 'name', name: fields.says ?? '' }).length > 0 &&
        !/\b(words?|phrase|sentence|mentions?)\b/i.test(words)
          ? undefined
          : referenceOf(fields),
    ),
    phrase(`(every|each) #every=yes ${TIC}`, (fields) =>
      referenceOf({ ...fields, says: fields.says?.replace('_', ' ') }),
    ),
  ],
  passage: [
    phrase(
      `[everything|the (part|bit|passage|section)] (from|between) ({from:said}|{from:quote})
        (to|and|through|until|up to [and including]) [where ${SPEAKER} (say|says)] {through:text}`,
      ({ from, through }) => from && { ...from, through },
    ),
  ],
  edge: [
    phrase(
      `[right|just] (before #edge=start|after #edge=end) ([the (word|words)]|${SPEAKER} (say|says|said)) {says:text}`,
      ({ says = '', edge }, { findItems }) =>
        findItems({ by: 'name', name: says }).length > 0 ? undefined : ({ says, edge } as WordReference),
    ),
  ],
};
