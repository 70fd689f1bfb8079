interface Passage {
  /** The headings that it stands under, outermost first. */
  heading: string;
  text: string;
}

export interface FoundPassage extends Passage {
  document: string;
}

const MAX_PASSAGE_CHARACTERS = 1200;
/** Ends at a sentence if it can, else at a space, else anywhere. */
const CHUNK = new RegExp(
  String.raw`.{1,${MAX_PASSAGE_CHARACTERS}}$|.{300,${MAX_PASSAGE_CHARACTERS}}(?:[.!?]\s|[。\n])|.{300,${MAX_PASSAGE_CHARACTERS}}\s|.{1,${MAX_PASSAGE_CHARACTERS}}`,
  'gsu',
);

/** Cuts Markdown or plain text into passages: whole paragraphs under one heading, each short enough to quote. */
export function passagesOf(document: string): Passage[] {
  const passages: Passage[] = [];
  const headings: string[] = [];
  let open: Passage | undefined;
  for (const block of document
    .replace(/\r\n?/g, '\n')
    .replace(/\p{Zs}/gu, ' ')
    .replace(/^#{1,6} .*$/gm, '\n$&\n')
    .split(/\n[ \t]*\n/)) {
    const text = block.trim();
    const [, marks, title] = /^(#{1,6}) (.*)$/.exec(text) ?? [];
    if (marks && title) {
      headings.length = marks.length - 1;
      headings.push(title.trim().slice(0, 200));
      open = undefined;
    } else if (open && open.text.length + text.length < MAX_PASSAGE_CHARACTERS) {
      if (text) open.text += `\n\n${text}`;
    } else {
      for (const [chunk] of text.matchAll(CHUNK)) {
        open = { heading: headings.filter(Boolean).join(' > '), text: chunk.trim() };
        passages.push(open);
      }
    }
  }
  return passages;
}
