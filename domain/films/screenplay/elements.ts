/** The speaker of a line that no character says. */
export const NARRATOR = '';

/** An advert's narrator, who may stand beside another. */
export const ANNOUNCER = 'Announcer';

export interface Speech {
  kind: 'speech';
  speaker: string;
  /** Word for word, less its directions and any quotation marks around it. */
  text: string;
  /** How it is said: its parentheticals. */
  direction: string;
  /** The speaker is heard and not seen. */
  offScreen: boolean;
  /** It is running text with no speaker's name, which may be cut at any sentence. */
  prose?: true;
}

/** One thing that a screenplay says, whatever its layout. `seconds` is the length that the writer gave it. */
export type Element =
  | { kind: 'scene'; heading: string; seconds?: number }
  /** The writer's own start of a shot: a number, a timecode or a table's row. */
  | { kind: 'shot'; seconds?: number }
  | { kind: 'transition'; dissolve: boolean }
  /** `text` is shown on screen, and `setting` describes the scene. */
  | { kind: 'action' | 'camera' | 'setting' | 'text' | 'sound' | 'ambience'; text: string }
  | Speech;

export interface Screenplay {
  title?: string;
  style?: string;
  music?: string;
  /** Its own list of characters, if it has one. */
  cast: { name: string; description: string }[];
  elements: Element[];
  /** Passages that are about the film and not in it, such as a chat model's greeting or production notes. */
  skipped: string[];
}
