import { LIMITS, requireWithin } from '../../limits.ts';
import { addWords, type Cue, colonCue, isNameLike, loneCue, nameKey, speechFor } from './cues.ts';
import { type Element, NARRATOR, type Screenplay, type Speech } from './elements.ts';
import { readFrontMatter } from './front-matter.ts';
import { headingIn, isSlugline, sceneHeading, transitionIn, transitionOf } from './headings.ts';
import { type Label, labelOf, leadsIntoProse } from './labels.ts';
import { isBracketed, type Layout, layoutOf } from './layout.ts';
import { isCapitals, isFinished, isQuoted, rawLinesOf, type SourceLine, sourceLinesOf, unquoted } from './markup.ts';
import { withTablesAsLines } from './tables.ts';
import { timecodeIn } from './timecodes.ts';

/** Where a further label or name may start within a line: after a bar, or after the end of a sentence. */
const NEXT_CUE =
  /(?: ?\| ?|(?<=[.!?…"”)\]])(?<!\b(?:Mrs?|Ms|Dr|St|MRS?|MS|DR|[VO])\.) (?:\/ )?)(?=\p{Lu}[\p{L}\p{N} .'’/-]{0,30}(?: ?\([^()]{0,80}\))?: )/gu;
const WITHIN_A_LINE: (Label | undefined)[] = [
  'narration',
  'dialogue',
  'audio',
  'picture',
  'camera',
  'text',
  'title',
  'sound',
  'music',
];
const MUSIC =
  /^(?:[\p{L},-]+ ){0,4}(?:music|score|jingle|soundtrack)(?:\.?$| (?:in|up|out|under|plays|starts|begins|swells|builds|fades|continues|stops|rises|kicks|ends)\b)/iu;
const SOUND = /^(?:(?:the )?sounds? of|we hear|silence\.?$)/i;
const NOTHING = /^\(?(?:none|n\/a|no (?:dialogue|narration|text|vo|voice-?over|speech|music)|[-–—])\)?\.?$/i;
const SHOWN_WORDS = /\b(?:text|words|title|caption|tagline|super)\b[^"“.]{0,40}["“]([^"“”]{1,200})["”]/i;
/** Fountain's `>` forces a transition, and Markdown's opens a quotation, so the words have to look like one. */
const FORCED_TRANSITION = /^>\P{Ll}+$|^> ?\w+ to\b|^> ?(?:Fade|Dissolve|Iris)(?: \w+){0,2}[.:]?$/u;
/** Labels and brackets may hold each other, but not without end. */
const MAX_DEPTH = 4;

class Reader {
  readonly elements: Element[] = [];
  music?: string;
  private readonly layout: Layout;
  /** The speech that the next line may add to. `indent` is that of its words, when they are under the name. */
  private open?: { speech: Speech; under: boolean; indent?: number; last: string };
  /** A label with nothing after it, whose text is on the lines below. */
  private waiting?: { cue: Cue; taken: boolean };
  /** The element that a wrapped line goes on with. */
  private wrapped?: { element: { text: string }; last: string };

  constructor(layout: Layout) {
    this.layout = layout;
  }

  read(line: SourceLine): void {
    if (this.continuesSpeech(line)) return;
    const { waiting, wrapped, layout } = this;
    this.open = this.waiting = this.wrapped = undefined;
    const { text } = line;
    const lone = layout.loneCues.get(line);
    if (lone) this.speak(lone, true);
    else if (text.startsWith('!')) this.add('action', text.slice(1).trim());
    else if (/^>.*<$/.test(text)) this.add('text', text.slice(1, -1).trim());
    else if (this.readHeading(line)) return;
    else if (waiting && (!waiting.taken || !line.afterBlank) && !this.startsAfresh(text, waiting.cue)) {
      this.readLabelled({ ...waiting.cue, text: text.replace(/^> ?/, '') }, 0);
      this.waiting = { ...waiting, taken: true };
    } else if (wrapped && !line.afterBlank && !line.bullet && this.isPlain(line) && this.runsOn(wrapped, text)) {
      const isOwnSentence = !isFinished(wrapped.last) && /^\p{Lu}/u.test(text) && /^.{0,30}[^,;:]$/.test(wrapped.last);
      wrapped.element.text += `${isOwnSentence ? '.' : ''} ${text}`;
      this.wrapped = { ...wrapped, last: text };
    } else this.readText(text.replace(/^[>~] ?/, ''), layout.isProse && !line.italic ? 'narration' : 'picture', 0);
  }

  private isPlain({ text, italic }: SourceLine): boolean {
    return !italic && !/^[[(]/.test(text) && !isQuoted(text) && !this.layout.cueIn(text);
  }

  /** A paragraph of action is one picture however it is wrapped. Anything else goes on only in mid-sentence. */
  private runsOn({ element, last }: NonNullable<Reader['wrapped']>, next: string): boolean {
    if ((element as Element).kind === 'action') return !this.layout.isProse;
    return !isFinished(last) && (/^\p{Ll}/u.test(next) || ((element as Element).kind === 'speech' && last.length > 50));
  }

  private startsAfresh(text: string, waiting: Cue): boolean {
    const cue = this.layout.cueIn(text);
    return Boolean(cue && (labelOf(cue.name) || !['dialogue', 'audio'].includes(labelOf(waiting.name) ?? '')));
  }

  private readHeading({ text, heading: level }: SourceLine): boolean {
    const { layout } = this;
    const transition = transitionIn(text.replace(/^> ?/, '')) ?? (FORCED_TRANSITION.test(text) && transitionOf(text));
    if (transition) return this.elements.push(transition) > 0;
    const label = loneCue(text.replace(/:$/, ''));
    const kind = label && labelOf(label.name);
    if (
      label &&
      kind &&
      kind !== 'framing' &&
      kind !== 'narration' &&
      (level || isCapitals(text) || text.endsWith(':'))
    ) {
      this.waiting = { cue: label, taken: false };
      return true;
    }
    const isScene = level > 0 && !layout.hasScenes && !layout.cueIn(text);
    // Among characters who speak, "2. The gym" is a scene and no shot.
    const [, place] =
      (layout.hasSpeakers &&
        !layout.hasScenes &&
        /^\d{1,3}[.)] ([^\s:[(]+(?: [^\s:[(]+){0,2})$/.exec(text.slice(0, 60))) ||
      [];
    const heading = place ? sceneHeading(place) : (headingIn(text) ?? (isScene ? sceneHeading(text) : undefined));
    if (!heading) return level > 0 && !layout.cueIn(text);
    this.elements.push(heading.element);
    this.readText(heading.rest, layout.isProse && !heading.restIsPicture && !level ? 'narration' : 'picture', 0);
    // In prose, what stands under a shot's heading is said over it.
    if (heading.restIsPicture && layout.isProse) this.wrapped = undefined;
    return true;
  }

  private continuesSpeech(line: SourceLine): boolean {
    const { open, layout } = this;
    if (!open || line.heading || layout.loneCues.has(line)) return false;
    const text = line.text.replace(/^[>~] ?(?!.*<$)/, '');
    const { speech, under, last } = open;
    const cue = layout.cueIn(text);
    if (!speech.text) {
      // The first words under a name are theirs, whatever they look like.
      if ((!under || line.afterBlank) && (cue || headingIn(text)?.element.kind === 'scene')) return false;
    } else {
      const isDirection = /^\([^()]*\)$/.test(text) && !isFinished(text) && !line.afterBlank;
      const wasDirection = /^\([^()]*\)$/.test(last);
      const midSentence =
        !isFinished(last) && (under || /^\p{Ll}/u.test(text) || /[,;]$/.test(last) || last.length > 50);
      const isAction =
        line.italic ||
        isBracketed(text) ||
        /^(?:she|he|they|we see) /i.test(text) ||
        layout.isSpeaker(text.split(' ')[0] ?? '');
      const goesOn = under
        ? isDirection ||
          wasDirection ||
          ((open.indent ? line.indent >= open.indent - 1 : !layout.isUnspaced || midSentence) && !/^\[/.test(text))
        : isQuoted(text) ||
          (midSentence && !isBracketed(text) && !(isAction && last.length < 50 && !last.endsWith(','))) ||
          (layout.marksAction && !isAction);
      const isOther = under
        ? (cue && isCapitals(cue.name)) ||
          (isCapitals(text) && (headingIn(text)?.element.kind === 'scene' || /:$|^FADE/.test(text)))
        : cue || headingIn(text) || transitionIn(text) || line.bullet;
      if ((line.afterBlank && !wasDirection) || !goesOn || isOther) return false;
    }
    if (!isBracketed(text)) open.indent ??= line.indent;
    open.last = text;
    this.addWords(speech, text, 0);
    return true;
  }

  /** Reads a line, which may hold several labels or speeches. Unlabelled words are taken as `plain`. */
  private readText(text: string, plain: Label, depth: number): void {
    for (const [index, part] of this.partsOf(text).entries()) {
      const cue = depth < MAX_DEPTH ? (this.layout.cueIn(part) ?? (index > 0 ? colonCue(part) : undefined)) : undefined;
      if (cue) this.readLabelled(cue, depth + 1);
      else this.readBare(part, plain, depth + 1);
    }
  }

  private partsOf(text: string): string[] {
    const opening = this.layout.cueIn(text);
    const isSpeech = opening && !labelOf(opening.name);
    const parts: string[] = [];
    let from = 0;
    for (const { 0: gap, index } of text.matchAll(NEXT_CUE)) {
      const { name = '' } = colonCue(text.slice(index + gap.length, index + gap.length + 200)) ?? {};
      const label = labelOf(name);
      const isSpeaker =
        this.layout.isSpeaker(name) ||
        (isCapitals(name) && isNameLike(name) && !leadsIntoProse(name) && !this.layout.isProse);
      if (!(label ? WITHIN_A_LINE.includes(label) && (!isSpeech || isCapitals(name) || gap.includes('|')) : isSpeaker))
        continue;
      parts.push(text.slice(from, index));
      from = index + gap.length;
    }
    return [...parts, text.slice(from)].filter(Boolean);
  }

  private readLabelled(cue: Cue, depth: number): void {
    const { name, text } = cue;
    const label = labelOf(name);
    const isHeard = label === 'dialogue' || label === 'audio';
    if (!label || label === 'narration' || (isHeard && text && cue.notes.some(Boolean))) this.speak(cue, false, depth);
    else if (!text) this.waiting = { cue, taken: false };
    else if (NOTHING.test(text)) return;
    else if (isHeard) this.readText(text, label, depth);
    // "Visual: Maya: close on her hands" is no speech.
    else if (label === 'picture')
      this.readText(text, label, this.layout.isSpeaker(colonCue(text)?.name ?? '') ? MAX_DEPTH : depth);
    else if (label === 'transition') this.cutTo(cue);
    else if (label === 'music') this.music ??= text;
    else if (label === 'length') this.setLength(text);
    else if (label === 'text' || label === 'title') this.show(cue);
    else if (label === 'camera' || label === 'setting' || label === 'sound' || label === 'ambience')
      this.add(label, text);
    else this.add('action', `${name}: ${text}`);
  }

  /** "Transition: dissolve", or "CUT TO: the street". */
  private cutTo({ name, text }: Cue): void {
    const isNamed = /^transition/i.test(name);
    this.elements.push(transitionOf(isNamed ? text : name));
    if (isNamed || /^black\.?$/i.test(text)) return;
    if (isSlugline(text)) this.elements.push(sceneHeading(text).element);
    else this.add('action', text);
  }

  private readBare(text: string, plain: Label, depth: number): void {
    if (NOTHING.test(text)) return;
    const pieces = isBracketed(text) ? ['', text.replace(/\.$/, '').slice(1, -1)] : text.split(/\[([^[\]]*)\]/);
    const isHeard = plain === 'audio' || plain === 'dialogue';
    if (pieces.length > 1 && depth < MAX_DEPTH) {
      for (const [index, piece] of pieces.entries()) {
        const words = piece.trim();
        if (words) this.readText(words, index % 2 === 0 ? plain : isHeard ? 'sound' : 'picture', depth);
        if (index % 2) this.wrapped = undefined;
      }
    } else if (plain !== 'narration' && plain !== 'dialogue' && MUSIC.test(text) && text.length < 120)
      this.music ??= text;
    else if (plain === 'sound' || (plain === 'audio' && SOUND.test(text))) this.add('sound', text);
    else if (isHeard || (isQuoted(text) && plain === 'picture'))
      this.speak({ name: 'VO', notes: [], text }, false, depth);
    else if (plain === 'narration') this.narrate(unquoted(text));
    else this.act(text);
  }

  private act(text: string): void {
    if (/^(?:a )?(?:long )?(?:beat|pause)\.?$/i.test(text)) return;
    const shown = /on[- ]?screen|appears?|fades? (?:in|up)|superimposed/i.test(text) && SHOWN_WORDS.exec(text)?.[1];
    this.add('action', text);
    if (shown) this.elements.push({ kind: 'text', text: shown });
  }

  /** In `SUPER: "Open late" (white, lower left)` the brackets are for the designer. */
  private show({ name, text }: Cue): void {
    const isCard = /^(?:end|title) (?:card|slate|frame|screen)$/i.test(name);
    if (isCard && ['text', 'speech'].includes(this.elements.at(-1)?.kind ?? ''))
      this.elements.push(transitionOf('cut'));
    const words = text.replace(/(?<=["”]) ?[([][^()[\]]{1,100}[)\]]\.?$|^[([][^()[\]]{1,100}[)\]] ?(?=["“])/, '');
    if (isBracketed(words)) this.add('action', words.slice(1, -1));
    else this.add('text', unquoted(words));
  }

  private narrate(text: string): void {
    const element: Speech = { kind: 'speech', speaker: NARRATOR, text, direction: '', offScreen: true, prose: true };
    this.elements.push(element);
    this.wrapped = { element, last: text };
  }

  private speak(cue: Cue, under: boolean, depth = 0): void {
    if (NOTHING.test(cue.text)) return;
    // "VO (Maya): …" and "Dialogue (Maya): …" name their speaker in the brackets.
    const named = labelOf(cue.name) && cue.notes.find((note) => this.layout.isSpeaker(note));
    const unseen = labelOf(cue.name) === 'narration' ? ['V.O.'] : [];
    const speech = speechFor(named ? { ...cue, name: named, notes: unseen } : cue);
    this.elements.push(speech);
    this.addWords(speech, cue.text, depth);
    this.open = { speech, under, last: cue.text };
  }

  private addWords(speech: Speech, words: string, depth: number): void {
    for (const aside of addWords(speech, words)) this.readText(aside, 'picture', depth + 1);
    this.wrapped = undefined;
  }

  private add(kind: Extract<Element, { text: string; speaker?: never }>['kind'], text: string): void {
    const element = { kind, text };
    if (text) this.elements.push(element);
    this.wrapped = { element, last: text };
  }

  private setLength(text: string): void {
    const part = this.elements.slice(-20).findLast((each) => each.kind === 'scene' || each.kind === 'shot');
    if (part) part.seconds = timecodeIn(text)?.seconds ?? part.seconds;
  }
}

/** Reads a screenplay in Fountain, or as people and chat models type one. Its time is linear in the script's length. */
export function readScreenplay(script: string): Screenplay {
  requireWithin(script.length, LIMITS.scriptCharacters, 'Characters in the script');
  const { body, ...about } = readFrontMatter(sourceLinesOf(withTablesAsLines(rawLinesOf(script))));
  const reader = new Reader(
    layoutOf(
      body,
      about.cast.map(({ name }) => name),
    ),
  );
  for (const line of body) reader.read(line);

  // Each speaker keeps the first spelling of their name.
  const spellings = new Map(about.cast.map(({ name }) => [nameKey(name), name]));
  const elements = reader.elements.flatMap((element): Element | [] => {
    if (element.kind !== 'speech') return element;
    const speaker = spellings.get(nameKey(element.speaker)) ?? element.speaker;
    spellings.set(nameKey(speaker), speaker);
    if (element.text) return { ...element, speaker, text: unquoted(element.text) };
    // "MAYA: (nods)" is action.
    return element.direction && speaker ? { kind: 'action', text: `${speaker} ${element.direction}` } : [];
  });
  return { ...about, music: reader.music, elements };
}
