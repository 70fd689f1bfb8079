import { sum } from 'd3-array';
import { type FontStack, graphemesOf, runsOf } from './typefaces.ts';

export interface TextBox {
  width: number;
  height: number;
  /** The em size wanted, in pixels. */
  size: number;
  fonts: FontStack;
  /** From one line to the next, in ems, when it must be other than what suits the script. */
  leading?: number;
}

export interface TextLayout {
  lines: string[];
  /** The em size at which the lines fit. */
  size: number;
  /** From one line to the next, in pixels. */
  pitch: number;
  /** Of the widest line, in pixels. */
  width: number;
}

interface Word {
  text: string;
  width: number;
  /** The width of the space after it, which a line's last word does not need. */
  space: number;
}

const UNSPACED = /[\p{sc=Han}\u3000-\u30FF\uFF00-\uFFEF\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const NEVER_FIRST = /^[\p{Pe}\p{Pf}\p{Po}ーぁぃぅぇぉっゃゅょァィゥェォッャュョ]/u;
const NEVER_LAST = /[\p{Ps}\p{Pi}]$/u;
const TALL = /[\p{sc=Arabic}\p{sc=Devanagari}\p{sc=Thai}]/u;
/** Past this many characters, an address is better broken at a slash than set small. */
const LONG_ADDRESS = 32;
const dictionary = new Intl.Segmenter('en', { granularity: 'word' });

/** The pieces that a line may end after. libass breaks only at spaces, which Chinese and Japanese do not use. */
function breakable(paragraph: string): string[] {
  return (paragraph.match(/[^ ]+ ?/g) ?? []).flatMap((chunk) => {
    if (!UNSPACED.test(chunk)) return chunk.length > LONG_ADDRESS ? chunk.split(/(?<=[^/]\/)(?=[^/ ])/) : chunk;
    const pieces: string[] = [];
    for (const { segment } of dictionary.segment(chunk)) {
      const last = pieces.at(-1);
      const joins = last && (segment === ' ' || NEVER_FIRST.test(segment) || NEVER_LAST.test(last));
      pieces.push(joins ? pieces.pop() + segment : segment);
    }
    return pieces;
  });
}

function measured(text: string, fonts: FontStack): Word {
  const widthOf = (part: string) => sum(runsOf(part, fonts), (run) => run.face.widthOf(run.text));
  return { text, width: widthOf(text.trimEnd()), space: text.endsWith(' ') ? widthOf(' ') : 0 };
}

function fill(words: Word[], most: number): Word[] {
  const lines: Word[] = [];
  for (const word of words) {
    const line = lines.at(-1);
    const width = line ? line.width + line.space + word.width : Infinity;
    if (line && width <= most) Object.assign(line, { text: line.text + word.text, width, space: word.space });
    else lines.push({ ...word });
  }
  return lines;
}

/** As few lines as fit, made as even as they can be, so that no word is left alone on the last. */
function balance(words: Word[], most: number): Word[] {
  let lines = fill(words, most);
  for (let narrower = most * 0.96; lines.length > 1 && narrower > most * 0.45; narrower *= 0.96) {
    const tighter = fill(words, narrower);
    if (tighter.length > lines.length) break;
    lines = tighter;
  }
  return lines.length > 0 ? lines : [{ text: '', width: 0, space: 0 }];
}

/** Breaks text into lines, making it smaller until it fits the box. Nothing is ever cut off. */
export function layoutText(text: string, box: TextBox): TextLayout {
  const paragraphs = text
    .trim()
    .split(/\r\n|[\n\r\u2028\u2029]/)
    .map((paragraph) => breakable(paragraph.replace(/[\p{Cc} ]+/gu, ' ')).map((word) => measured(word, box.fonts)));
  const leading = box.leading ?? (TALL.test(text) ? 1.5 : 1.25);

  for (let size = box.size; ; size *= 0.94) {
    const most = box.width / size;
    // A long word is set smaller first, and broken only if that is not enough, as with an address.
    if (size > box.size * 0.6 && paragraphs.flat().some((word) => word.width > most)) continue;
    const split = (word: Word) =>
      word.width > most ? graphemesOf(word.text).map((each) => measured(each, box.fonts)) : word;
    const lines = paragraphs.flatMap((words) => balance(words.flatMap(split), most));
    if (lines.length * leading * size > box.height && size > 1) continue;
    const width = Math.max(...lines.map((line) => line.width)) * size;
    return { lines: lines.map((line) => line.text.trim()), size, pitch: leading * size, width };
  }
}
