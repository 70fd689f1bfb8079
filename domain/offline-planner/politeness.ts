import { compile } from './pattern.ts';

/** Words around a clause that ask for nothing. */

const GREETING = `(hey|hi) [there]|hello|hiya|yo|[good] (morning|afternoon|evening)|greenlight|sorry [to bother you]|
  ok|okay|alright|right|so|well|oh|yeah|yes|hmm|ugh|btw|honestly|oops|argh|anyway|hey team|heya|howdy|fyi|be a dear|-|*`;
const APPROVAL = `great|cool|nice|perfect|awesome|lovely|love it|all good|thanks|thank you|(almost|nearly) (there|done)|
  [that|this|it|everything] [all] (looks|is|'s|looking) [really] (good|great|perfect)|
  (nice|great|good|lovely) (work|job|stuff|one)|brilliant|amazing|excellent|much better|(looks|looking) (good|great)|
  (im|were) (happy [with (it|this|that)]|done|all set)`;
const SEQUENCE = `now|first|firstly|next|finally|lastly|also|after that|afterwards|to finish [up|off]|last but not least|
  (once|when) (that 's|youre|it 's) done|while youre at it|one more [thing]|[one|the] (last|final) (thing|step|tweak|change)|
  first (things first|off|up|of all)|to (start|begin) [with|off]|next up|at the same time|before i forget|
  (small|tiny|little|one small) (thing|tweak|change|fix|request)|
  quick (one|question|favor|favour|fix|edit)|(a couple of|a few|two|three) (things|changes|tweaks|edits)`;
const ASKING = `(can|could|would|will) (you|u|we)|(could|can) i (ask|get) you to|do you think you could|help me [to]|
  (would it be possible|any chance you could|i was wondering if you could|it would be great if you could) [to]|
  are you able to|is it possible to|is there (a|any) way to|itd be (great|good|nice) to|do me a (favor|favour)|
  would you be (able|so kind as) to|i wonder if you could|(id|i would) appreciate it if you could|could you be a star and|
  if you (can|could|dont mind)|when you get a (chance|sec|second|moment)`;
const INTENDING = `go ahead [and]|let 's|lets|lemme|try to|be sure to|make sure (to|you)|time to|i (think|guess)|i wanna|
  (i|we) (want|need|would like|have|(might|may) (want|need)) [you] to|(id|wed) (like|love) [you] to|(i|we) (should|could)|
  (ill|well) (need|want|have) [you] to|im going to need you to|(im|were) (trying|hoping|looking) to|
  all i (want|need) is|(what i want|the goal) is to`;

export const OPENING = compile(`[${GREETING}|${APPROVAL}|${SEQUENCE}|${ASKING}|${INTENDING}]*`);

const THANKS = `thanks [a lot|so much|in advance]|[and] thank you [so much|very much]|thx|ty|ta|cheers|mate|lol|
  appreciate it|much appreciated|((that|it) would|thatd) be (great|lovely|amazing|perfect)|for (me|us)|
  that should do it|youre a (star|lifesaver|legend)|many thanks|thanks a (million|bunch)|haha|sorry|🙏|👍|🙂|😊|😅`;
const SOFTENING = `if you (can|could|would|dont mind)|if possible|if that 's (ok|okay|possible)|ok|okay|though|
  (will|would|could|can) you|(i|we) think|when you (can|get a chance)|[and] (thats|that 's) (it|all)`;
const TIMING = `too|as well|now|for now|for this one|asap|real quick|afterwards|after that|to finish|
  when [youre|you are] done`;
const PURPOSE = `so (it|the (title|text|logo)) stands out [more]|to save time|to match (our|my|the) (brand|branding)|for (accessibility|review|consistency|emphasis|a change)|
  to (make it|keep it) (snappier|snappy|punchier|tighter|flow [better]|easier to (hear|read|follow|watch))|
  to (keep things moving|pick up the pace|tighten (it|things) up)|
  so [that] (i|we|people|you|viewers) can (hear|see|read|watch|review|share|send|check)
    (it|them|me|the (speaker|voice|speech|dialogue|talking|interview)) [better|clearly|properly]|
  so [that] it ('s|is|feels)
    (snappier|punchier|tighter|shorter|easier to (hear|read|follow|watch)|less (jarring|abrupt|distracting))`;

export const CLOSING = compile(`[${THANKS}|${SOFTENING}|${TIMING}|${PURPOSE}]*`);
