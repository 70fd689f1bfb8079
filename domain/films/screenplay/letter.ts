import { colonCue, loneCue } from './cues.ts';
import { headingIn, transitionIn } from './headings.ts';
import { labelOf, leadsIntoProse } from './labels.ts';
import { isBracketed, layoutOf } from './layout.ts';
import { isCapitals, isFinished, isQuoted, type SourceLine } from './markup.ts';

// A script often comes inside an email or a chat model's reply, whose own words are no part of the film.

export const GREETING =
  /^(?:(?:sure|certainly|absolutely|of course|great|okay|got it)\b.{0,40})?\b(?:here(?:['’]s| is| are)|below is)\b.{0,200}\b(?:script|screenplay|draft|version|storyboard)\b/i;
const MAIL_HEADER = /^(?:(?:from|to|b?cc|subject|sent|attachments?):|-* ?(?:begin )?(?:forwarded|original) message)/i;
const SALUTATION =
  /^(?:hi|hiya|hello|hey|dear|(?:good )?(?:morning|afternoon|evening)(?= \p{L}+,| all| team|,))(?: [\p{L}.&/]+){0,4} ?(?:[,!:–—-]|$)/iu;
const VALEDICTION =
  /^(?:(?:many )?thanks(?: (?:so much|a lot|again|all|both|team|in advance))?|thank you|thx|ta|cheers|(?:all the )?best(?: wishes)?|(?:(?:kind|best|warm) )?regards|sincerely|(?:speak|talk) soon)(?:[,.!]{0,3}|[,.!]? ?[–—-]? (\p{L}+)(?: x+)?)$/iu;
/** What a mail program adds: a signature's rule, its own name, or the thread that is being answered. */
const FOOTER = /^(?:--$|sent from my \w|get outlook for |on .{6,200} wrote:$|-+ ?original message)/i;
const OFFER =
  /^(?:let me know (?:if|what you think|your thoughts)|lmk|shout if|would you like (?:me to|an?)|want me to|feel free to (?:adjust|tweak|modify)|(?:i )?hope (?:this|that) (?:helps|works)|if you(?:['’]d| would) like, i|i can also|this script)/i;
const TO_THE_READER = /\b(?:you|me|I|please|thoughts|asap|deadline)\b|\?$/i;
/** A cover note or a signature is no longer than this. */
const MAX_LINES = 20;

/** Whether only a script would have this line. A signature's "Tel:" looks like a speaker, so speech needs its full stop. */
function isScripted({ text }: SourceLine): boolean {
  if (MAIL_HEADER.test(text) || SALUTATION.test(text)) return false;
  const cue = colonCue(text);
  const speaks = cue && cue.name.split(' ').length <= 3 && !leadsIntoProse(cue.name) && isFinished(cue.text);
  return Boolean(speaks || (cue && labelOf(cue.name)) || headingIn(text) || transitionIn(text) || isBracketed(text));
}

/** Whether the line below this one is spoken or shown, whatever it says. */
const isCue = ({ text }: SourceLine): boolean =>
  (text.endsWith(':') && !transitionIn(text)) ||
  /^\([^()]{1,40}\)$/.test(text) ||
  (isCapitals(loneCue(text.replace(/^@/, ''))?.name ?? '') && !transitionIn(text));

/** How many lines stand before the script: headers, a salutation, and the sentences after it. */
function openingLength(lines: readonly SourceLine[], isProse: boolean): number {
  const [first] = lines;
  if (!first || !(MAIL_HEADER.test(first.text) || SALUTATION.test(first.text))) return 0;
  // Prose is narrated, and may well open with "Hey everyone,". Only words that announce a script show it to be a letter.
  if (isProse) return lines.slice(0, MAX_LINES).findIndex(({ text }) => GREETING.test(text.slice(0, 400))) + 1;
  const start = lines
    .slice(0, MAX_LINES)
    .findIndex((line) => isScripted(line) || line.heading > 0 || (isCapitals(line.text) && !/:/.test(line.text)));
  if (start < 0) return 0;
  // A line that is set apart just above the script, and is no sentence, is its title.
  const { text = '', afterBlank } = lines[start - 1] ?? {};
  const isTitle = afterBlank && (isQuoted(text) || !(isFinished(text) || /[,:]$/.test(text)));
  return isTitle && ![MAIL_HEADER, SALUTATION, GREETING].some((each) => each.test(text)) ? start - 1 : start;
}

/** Where the script ends: at a sign-off or a footer, or at the remarks to the reader just before. */
function endOf(lines: readonly SourceLine[], wasOpened: boolean, isProse: boolean): number {
  const standsAlone = (at: number) => {
    const [above, line] = [lines[at - 1], lines[at]];
    return above && line && !isCue(above) && !isScripted(line);
  };
  const signsOff = ({ text, afterBlank }: SourceLine, at: number) => {
    const [matched, name = ''] = VALEDICTION.exec(text) ?? [];
    const isSigned = name ? /^\p{Lu}/u.test(name) : /^\p{Lu}[^.!?:]{0,40}$/u.test(lines[at + 1]?.text ?? '');
    return matched && (afterBlank || text.endsWith(',')) && (isProse ? wasOpened && isSigned : wasOpened || isSigned);
  };
  // A thread that is being answered may quote an earlier script.
  const thread = lines.findIndex(({ text }, at) => FOOTER.test(text) && /wrote:$|message/i.test(text) && at > 0);
  const own = thread < 0 ? lines : lines.slice(0, thread);
  const lastScene = own.findLastIndex(
    ({ text }) => headingIn(text) || labelOf(colonCue(text)?.name ?? '') === 'narration',
  );
  const closing = own.findIndex(
    (line, at) =>
      at > Math.max(lastScene, own.length - MAX_LINES) &&
      (FOOTER.test(line.text) || signsOff(line, at)) &&
      standsAlone(at) &&
      !own.slice(at).some((each) => isScripted(each) && isCapitals(colonCue(each.text)?.name ?? '')),
  );
  let end = closing < 0 ? own.length : closing;
  const isLetter = !isProse && (wasOpened || closing >= 0);
  const isRemark = (at: number) => {
    const { text = '', afterBlank } = lines[at] ?? {};
    const remarks = OFFER.test(text) || (isLetter && TO_THE_READER.test(text) && !isQuoted(text) && !colonCue(text));
    return afterBlank && remarks && standsAlone(at);
  };
  // An offer may go on in a list, or on a further line.
  const lastParagraph = own.findLastIndex(({ afterBlank }, at) => afterBlank && at < end);
  const offer = own.slice(lastParagraph, end);
  if (OFFER.test(offer[0]?.text ?? '') && standsAlone(lastParagraph) && !offer.some(isScripted)) end = lastParagraph;
  while (isRemark(end - 1)) end--;
  return end;
}

/** Parts a script from the message around it. `skipped` has its opening and its close. */
export function withoutLetter(lines: readonly SourceLine[]): { script: readonly SourceLine[]; skipped: string[] } {
  const { isProse } = layoutOf(
    lines.filter(({ text }) => !MAIL_HEADER.test(text)),
    [],
  );
  const start = openingLength(lines, isProse);
  const rest = lines.slice(start);
  const end = endOf(rest, start > 0, isProse);
  const parts = [lines.slice(0, start), rest.slice(end, end + MAX_LINES)];
  return { script: rest.slice(0, end), skipped: parts.flatMap((part) => part.map(({ text }) => text).join(' ') || []) };
}

/** A request without its "Hi Sam," on a line of its own. */
export const withoutSalutation = (request: string): string =>
  request.replace(/^.*\n/, (line) => (SALUTATION.exec(line.trim())?.[0] === line.trim() ? '' : line));
