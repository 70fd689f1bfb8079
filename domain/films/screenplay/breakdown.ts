import { sum } from 'd3-array';
import { LIMITS, requireWithin } from '../../limits.ts';
import { capitalised, count, quoted, truncated } from '../../words.ts';
import {
  fitDurations,
  isOnScreen,
  type Line,
  MAX_IN_VIEW,
  MAX_LINES_IN_SHOT,
  MAX_SHOTS,
  NARRATOR,
  type Scene,
  type Shot,
  secondsToSay,
} from '../board.ts';
import { sexIn } from '../likely-voice.ts';
import { nameKey } from './cues.ts';
import type { Element, Speech } from './elements.ts';
import { locationOf } from './headings.ts';
import { isShotHeading } from './labels.ts';
import { isCapitals, isFinished } from './markup.ts';
import type { Roles } from './roles.ts';
import { charactersIn, partsThatFit } from './speech-parts.ts';

export interface Setup {
  roles: Roles;
  /** By the action that asks for it: one of the person's own files. */
  shown: Map<Element, string>;
  /** The workspace's places that the script names. */
  places: readonly Scene[];
  /** The longest that a shot with speech may be. */
  longestSeconds: number;
}

/** A shot that is being filled. Its prompt is empty until the script describes a picture. */
export interface OpenShot extends Shot {
  /** The script describes its picture. */
  described?: boolean;
  /** The writer started it, so it is cut only where it must be. */
  fixed?: boolean;
  moves?: boolean;
}

const MOVES: [RegExp, Shot['camera']][] = [
  [/\b(?:pull|zoom|doll(?:y|ie)|track)(?:s|ing)? (?:back|out|away)\b/i, 'pull'],
  [/\b(?:push|zoom|doll(?:y|ie))(?:e?s|ing)?[ -]in\b|\bclose[- ]?(?:up|on)\b/i, 'push'],
  [/\b(?:pan|track)(?:s|ning|ing)? left\b/i, 'left'],
  [/\b(?:pan|track)(?:s|ning|ing)? (?:right|across)\b/i, 'right'],
  [/\b(?:static|locked[- ]off)\b/i, 'hold'],
];
const MAX_SCENES = 500;
/** A longer setting describes a place, and does not name it. */
const MAX_PLACE_CHARACTERS = 50;
const MAX_TITLE_CHARACTERS = 60;
/** About ten seconds of speech. */
const PROSE_CHARACTERS = 140;
const READ_CHARACTERS_PER_SECOND = 15;

const sentence = (text: string) => (/[.!?…"”]$/.test(text) ? text : `${text}.`);
const joined = (first: string, second: string) => (first ? `${sentence(first)} ${second}` : second);

const namesShot = (element?: Element): boolean =>
  element?.kind === 'action' && isCapitals(element.text) && !isFinished(element.text) && isShotHeading(element.text);

/** Some scripts give each line first, and then what is seen over it. */
function putsSpeechFirst(elements: readonly Element[]): boolean {
  const kinds = elements.flatMap(({ kind }) => (kind === 'speech' || kind === 'action' ? kind : []));
  return kinds.length % 2 === 0 && kinds.every((kind, index) => kind === (index % 2 ? 'action' : 'speech'));
}

function naturalSeconds({ lines, prompt, onScreenText = '' }: Shot, longest: number): number {
  const toRead = onScreenText ? 1.5 + onScreenText.length / READ_CHARACTERS_PER_SECOND : 0;
  const toPlay = lines.length ? secondsToSay(lines) + 0.5 : Math.min(8, 3 + prompt.length / 80);
  return Math.round(2 * Math.min(longest, Math.max(toRead, toPlay))) / 2;
}

/** Turns a screenplay's elements into shots: one for each paragraph of action, and one for each change of speaker. */
class Breakdown {
  readonly shots: OpenShot[] = [];
  readonly scenes = new Map<string, Scene>();
  /** Speeches that had to be spread over several shots. */
  readonly spread: { speech: Speech; parts: number }[] = [];
  /** Runs of shots, from a scene's or a shot's heading on, with the length that the writer gave them. */
  readonly timed: { from: number; to?: number; seconds: number }[] = [];
  private readonly setup: Setup;
  private readonly speechFirst: boolean;
  private scene?: Scene;
  private sceneNumber = 0;
  private sceneStart = 0;
  private present = new Set<string>();
  private current?: OpenShot;
  private dissolves = false;

  constructor(elements: readonly Element[], setup: Setup) {
    this.setup = setup;
    this.speechFirst =
      putsSpeechFirst(elements) && elements.every((each) => each.kind !== 'speech' || (each.offScreen && !each.prose));
    for (const [index, element] of elements.entries()) this.take(element, elements[index - 1]);
    this.endScene();
  }

  private take(element: Element, previous?: Element): void {
    switch (element.kind) {
      case 'scene':
        // "Scene 1" may be followed by its slugline.
        if (previous?.kind === 'scene' && !locationOf(previous.heading).side) this.sceneNumber--;
        else this.endScene();
        this.time(element.seconds ?? (previous?.kind === 'scene' ? previous.seconds : undefined));
        this.startScene(element.heading);
        break;
      case 'shot':
        this.time(element.seconds);
        this.start({ fixed: true });
        break;
      case 'transition':
        this.dissolves = element.dissolve;
        this.current = undefined;
        break;
      case 'setting':
        this.describeScene(element.text);
        break;
      case 'ambience':
        if (this.scene) this.scene.ambience ??= truncated(element.text, LIMITS.nameCharacters);
        else this.hear(element.text);
        break;
      case 'sound':
        this.hear(element.text);
        break;
      case 'camera':
        this.move(this.current ?? this.start(), element.text);
        this.open.motion = truncated(joined(this.open.motion ?? '', element.text), 300);
        break;
      case 'action':
        this.act(element.text, this.setup.shown.get(element), previous);
        break;
      case 'text':
        for (const part of partsThatFit(element.text, LIMITS.nameCharacters))
          this.show(part, previous?.kind === 'text');
        break;
      case 'speech':
        this.say(element);
    }
  }

  private get open(): OpenShot {
    return this.current ?? this.start();
  }

  private start(fields: Partial<OpenShot> = {}): OpenShot {
    const { current } = this;
    if (current && !current.prompt && !current.lines.length && !current.onScreenText)
      return Object.assign(current, fields);
    requireWithin(this.shots.length + 1, MAX_SHOTS, 'Shots in the script');
    const transition = this.dissolves && this.shots.length ? 'dissolve' : 'cut';
    const blank = { prompt: '', seconds: 0, camera: 'push' as const, lines: [], title: '', characters: [] };
    this.current = { ...blank, scene: this.scene?.name ?? '', transition, ...fields };
    this.dissolves = false;
    this.shots.push(this.current);
    return this.current;
  }

  /** Another shot of what is on screen, for words that do not fit in this one. */
  private startCloser(): OpenShot {
    const { prompt = '', characters = [], asset, described } = this.current ?? {};
    return this.start({
      prompt: prompt && !asset ? `Closer: ${prompt.replace(/^Closer: /, '')}` : prompt,
      characters: [...characters],
      asset,
      described,
    });
  }

  private time(seconds?: number): void {
    const last = this.timed.at(-1);
    if (last) last.to ??= this.shots.length;
    if (seconds) this.timed.push({ from: this.shots.length, seconds });
  }

  private startScene(heading: string): void {
    const { place: typed, time, side } = locationOf(heading);
    this.sceneNumber++;
    const kept = this.setup.places.find(({ name }) =>
      [typed, typed.split(', ')[0] ?? ''].some((each) => nameKey(each) === nameKey(name)),
    );
    const place = truncated(kept && !typed.includes(', ') ? kept.name : typed || `Scene ${this.sceneNumber}`, 150);
    const name = time ? `${place}, ${time}` : place;
    const setting = truncated(
      [typed && `${side ? `${side}: ` : ''}${name}`, kept?.setting]
        .filter(Boolean)
        .reduce<string>((a, b) => joined(a, b ?? ''), ''),
      1000,
    );
    const earlier =
      this.scenes.get(name) ?? (time ? undefined : [...this.scenes.values()].findLast((each) => each.place === place));
    this.scene = earlier ?? { ...kept, name, place, setting };
    this.sceneStart = this.shots.length;
    this.present = new Set();
    this.current = undefined;
  }

  private endScene(): void {
    if (!this.scene) return;
    if (this.shots.length === this.sceneStart && this.scene.setting)
      this.start({ prompt: this.scene.name, described: true });
    this.scenes.set(this.scene.name, this.scene);
    requireWithin(this.scenes.size, MAX_SCENES, 'Different scenes in the script');
  }

  private describeScene(text: string): void {
    const { scene, current } = this;
    const isNew = this.shots.length === this.sceneStart;
    if (scene && !scene.setting && isNew && text.length <= MAX_PLACE_CHARACTERS) {
      this.sceneNumber--;
      this.startScene(text);
      return;
    }
    if (
      scene &&
      this.shots.slice(this.sceneStart, this.sceneStart + 2).every(({ prompt, lines }) => !prompt && !lines.length)
    ) {
      scene.setting = truncated(joined(scene.setting, text), 1000);
      return;
    }
    this.endScene();
    this.startScene(text);
    if (current && !current.prompt && !current.lines.length && this.scene) {
      this.current = Object.assign(current, { scene: this.scene.name });
      this.sceneStart--;
    }
  }

  private hear(text: string): void {
    const shot = this.open;
    const sound = {
      prompt: truncated(text, LIMITS.nameCharacters),
      ...(shot.lines.length > 0 && { at: secondsToSay(shot.lines) - 0.5 }),
    };
    shot.sounds = [...(shot.sounds ?? []), sound].slice(0, 4);
  }

  private move(shot: OpenShot, text: string): void {
    const camera = MOVES.find(([pattern]) => pattern.test(text))?.[1];
    if (camera) Object.assign(shot, { camera, moves: true });
  }

  private act(text: string, asset?: string, previous?: Element): void {
    const { current } = this;
    const named = this.setup.roles.mentionsIn(text).map(({ name }) => name);
    const seesSpeaker = current?.lines.some((line) => isOnScreen(current, line));
    const waits =
      current && !current.prompt && !seesSpeaker && (current.fixed || this.speechFirst || current.lines.length <= 1);
    const addsTo = current?.fixed && !current.lines.length && !(asset && current.asset);
    const before = current?.characters ?? [];
    // The paragraph under "INSERT - THE LETTER" describes that shot, unless it leaves the person's own picture.
    const describes =
      current &&
      namesShot(previous) &&
      !namesShot({ kind: 'action', text }) &&
      (!current.asset || (asset ? asset === current.asset : named.length === 0 && !/^(?:s?he|they)\b/i.test(text)));
    const shot = waits || addsTo || describes ? current : this.start();
    const implied = this.meantBy(text, before);
    shot.characters = [...new Set([...shot.characters, ...implied, ...named])].slice(0, MAX_IN_VIEW);
    for (const name of named) this.present.add(name);
    Object.assign(
      shot,
      { prompt: truncated(joined(shot.prompt, capitalised(text)), 1000), described: true },
      asset && { asset },
    );
    this.move(shot, text);
  }

  /** Whom a pronoun at the start of some action stands for: the last seen whom it could fit. */
  private meantBy(text: string, lastSeen: string[]): string[] {
    if (/^(?:they|both|the two)\b/i.test(text)) return [...this.present];
    const sex = sexIn(/^s?he\b/i.exec(text)?.[0] ?? '');
    const sexOf = (name: string) => sexIn(this.setup.roles.characters.find((each) => each.name === name)?.voice ?? '');
    const seen = sex ? [...lastSeen, ...this.present] : [];
    return [seen.find((name) => sexOf(name) === sex) ?? seen.find((name) => !sexOf(name)) ?? []].flat();
  }

  private show(text: string, follows: boolean): void {
    const earlier = this.open.onScreenText;
    const together = `${earlier}\n${text}`;
    if (earlier && (follows || this.open.fixed) && together.length <= LIMITS.nameCharacters)
      this.open.onScreenText = together;
    else (earlier ? this.startCloser() : this.open).onScreenText = text;
  }

  private say(speech: Speech): void {
    const { roles, longestSeconds } = this.setup;
    const most = charactersIn(longestSeconds);
    const pictured = this.current?.described && !this.current.lines.length;
    const proseMost = Math.min(most, PROSE_CHARACTERS);
    const parts = speech.prose ? partsThatFit(speech.text, proseMost, !pictured) : partsThatFit(speech.text, most);
    if (parts.length > 1 && !speech.prose) this.spread.push({ speech, parts: parts.length });
    const speaker = speech.speaker ? roles.nameOf(speech.speaker) : NARRATOR;
    for (const text of parts) {
      const line: Line = { speaker, text };
      if (speech.direction) line.delivery = truncated(speech.direction, LIMITS.nameCharacters);
      if (speech.offScreen && speech.speaker) line.voiceOver = true;
      const shot = speech.offScreen ? this.shotToHear(line, speech) : this.shotToSee(line);
      shot.lines.push(line);
      // With no picture of its own, a sentence of prose is its shot's prompt.
      if (speech.prose && !shot.prompt) shot.prompt = text;
    }
  }

  private hasRoom({ lines }: Shot, line: Line): boolean {
    return (
      lines.length === 0 ||
      (lines.length < MAX_LINES_IN_SHOT && secondsToSay([...lines, line]) <= Math.min(10, this.setup.longestSeconds))
    );
  }

  private shotToHear(line: Line, { prose }: Speech): OpenShot {
    const shot = this.open;
    if (
      shot.lines.length > 0 &&
      (this.speechFirst || (!shot.described && (prose || !shot.fixed) && shot.characters.length === 0))
    )
      return this.start();
    return this.hasRoom(shot, line) ? shot : this.startCloser();
  }

  private shotToSee(line: Line): OpenShot {
    const { speaker, delivery } = line;
    const shot = this.open;
    const isTheirs = (other: Line) => other.speaker === speaker || !isOnScreen(shot, other);
    const showsThem =
      shot.characters.includes(speaker) || (shot.characters.length === 0 && this.present.size === 0 && !shot.asset);
    const stays = shot.fixed || (shot.asset ? false : showsThem && shot.lines.every(isTheirs));
    const listeners = [...this.present].filter((name) => name !== speaker);
    const next = stays && this.hasRoom(shot, line) ? shot : this.start();
    this.present.add(speaker);
    if (!next.asset && !next.characters.includes(speaker) && next.characters.length < MAX_IN_VIEW)
      next.characters.push(speaker);
    const manner = delivery ? ` (${delivery})` : '';
    next.prompt ||= `Close on ${speaker}${manner}, speaking${listeners.length === 1 && !delivery?.startsWith('to ') ? ` to ${listeners[0]}` : ''}`;
    return next;
  }
}

/** A shot that the script gives no picture shows its scene, or else stands behind its words. */
function withPicture(shot: OpenShot, scenes: Map<string, Scene>): OpenShot {
  if (shot.prompt) return shot.motion ? { ...shot, motion: truncated(joined(shot.prompt, shot.motion), 1000) } : shot;
  const { setting } = scenes.get(shot.scene) ?? {};
  const words = shot.lines[0]?.text ?? shot.onScreenText ?? shot.sounds?.[0]?.prompt ?? '';
  const prompt = truncated(setting ? `Wide shot. ${setting}` : words, 1000);
  const isCard = shot.lines.length === 0 && words === shot.onScreenText && words.length <= MAX_TITLE_CHARACTERS;
  return isCard ? { ...shot, prompt, title: words, onScreenText: undefined } : { ...shot, prompt };
}

export function breakDown(
  elements: readonly Element[],
  setup: Setup,
): { shots: OpenShot[]; scenes: Scene[]; flags: string[] } {
  const { shots: opened, scenes, spread, timed } = new Breakdown(elements, setup);
  const shots = opened.map((each) => withPicture(each, scenes));
  for (const shot of shots) shot.seconds = naturalSeconds(shot, setup.longestSeconds);
  for (const { from, to, seconds } of timed) {
    const part = shots.slice(from, to);
    const fitted = fitDurations(part, Math.min(seconds, 60 * part.length));
    for (const [index, shot] of part.entries()) shot.seconds = fitted[index]?.seconds ?? shot.seconds;
  }
  const flags = spread.slice(0, 1).map(({ speech: { speaker, text }, parts }) => {
    const others =
      spread.length > 1
        ? ` So ${spread.length > 2 ? 'are' : 'is'} ${count(spread.length - 1, 'other line')}, over ${sum(spread, (each) => each.parts) - parts}.`
        : '';
    const takes = `${speaker || 'The narrator'}'s line ${quoted(text, 40)} is too long for one clip: it takes about ${Math.round(secondsToSay(text))} s`;
    return `${takes}, and a clip lasts at most ${setup.longestSeconds} s. It is spread over ${parts} shots, word for word.${others}`;
  });
  return { shots: shots.filter(({ prompt }) => prompt), scenes: [...scenes.values()], flags };
}
