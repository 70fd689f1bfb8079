/** Pieces of pattern that many phrases share. */

export const A = '[a|an|the|some|another|one|a new]';
export const WANT = `(give (me|us)|gimme|(i|we) [also|really] (want|need|would like|could use|will need)|
  (id|wed) (like|love)|(ill|well) (need|want)|(can|could) (i|we) (get|have)|let 's (have|get)|any chance of|
  (the client|my (boss|manager|client)) (wants|needs|would like)|need|want)`;
export const FIRST = '[the] [very] (first|opening|initial)';
export const LAST = '[the] [very] (last|final|closing)';
export const NOISE = '(noise|noises|hiss|hissing|hum|humming|buzz|buzzing|static|rumble|whirring|droning)';
export const REMOVE = `(remove|delete|cut|cut out|cut off|cut away|take out|take off|take away|drop|get rid of|lose|
  ditch|erase|strip|strip out|chop|chop off|chop out|trim|trim out|trim off|trim away|kill|scrap|bin|trash|axe|nix|
  discard|eliminate|edit out|snip|snip out|snip off|throw out|throw away|toss|toss out|clear|clear out|wipe|lop off|lop|
  nuke|yank|pull out|dump|chuck|zap|omit|leave out|do away with|do without|get shot of|slice off|knock off|clip off|clip out)`;
export const MAKE = `((make|create|generate|produce|build|design|get|whip up|cook up|put together|come up with) [me|us]|
    ${WANT})` as const;
export const ADD =
  `(add|ad|add in|add on|put|put in|put on|put up|insert|place|stick|stick in|slap|slap on|throw|throw in|throw on|pop|
    drop|drop in|lay|include|apply|use|chuck|toss|tack on|layer|bring in|${WANT})` as const;
export const SET = '(set|change|switch|make|put|adjust|turn|bring)';
export const START = '[the] [very] (start|beginning|front|opening|head)';
export const END = '[the] [very] (end|ending|back|finish|tail|tail end)';
export const A_BIT =
  '(a bit|a little|a little bit|a tiny bit|a smidge|a hair|some|kind of|kinda|a touch|a tad|slightly|somewhat|a notch)';
export const A_LOT = '(a lot|much|way|really|far|a lot more|quite a bit|loads|a ton|significantly)';
export const OF = '(of|on|in|for|from)';
export const OUT_OF = '(of|from|off|off of|out of|in|on)';
export const SAYING = `(saying|that says|which says|that reads|which reads|reading|that goes|called|
  with the (text|words|line)|that just says|to say)`;
/** A point on the timeline: fills `at` with a name, or `time` with seconds. */
export const WHEN = `((at|to|on|in|for) (${START} #at=start|${END} #at=end) [of {:whole}]|
  (in the middle [of {:whole}]|halfway through) #at=middle|(at|around|starting [at|from]|beginning at|that starts at|
  from) {time:time}|[starting|about] {time:seconds} in|up front #at=start)`;
/** A place beside or over other items: fills `side` and `other`. */
export const PLACE = `[right] ((before|in front of) #side=before|after #side=after|(over|under|during) #side=over|
    between {:item} and #side=before) {other:items}`;
export const PLATFORM = `[a|an|the|my|our] ((instagram|insta|ig) [feed|post|story|grid]|youtube|linkedin|facebook|
  phones|phone [screen|screens]|mobile|social [media]|shorts|stories|feed|tiktok|reels)`;
export const FIX_IT = '[[can you|could you] (fix|sort out|sort) (it|that|this) [out]]';
export const SOUND = '(audio|sound|volume)';

/** Words that carry no meaning wherever they stand. */
export const FILLERS = new Set(
  ', : ( ) please pls plz just kindly simply quickly basically literally maybe perhaps possibly um uh'.split(' '),
);
export const DROP = `(skip|forget [about]|without|no|leave out|never mind|${REMOVE})`;
