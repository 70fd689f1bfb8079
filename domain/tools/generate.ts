import { z } from 'zod';
import type { Asset } from '../asset.ts';
import { whyUnspeakable } from '../generation/draft-models.ts';
import { chooseModel, fitSeconds, isDraft } from '../generation/models.ts';
import type { Order, Skill } from '../generation/order.ts';
import { requireWithin } from '../limits.ts';
import { type Call, type Hearing, phrase, Unclear } from '../offline/phrase.ts';
import { A, ADD, MAKE, OF, PLACE, SAYING, WHEN } from '../offline/vocabulary.ts';
import { type Reference, reference, type Source, source } from '../plan/references.ts';
import { toSeconds } from '../time.ts';
import { durationOf, type MediaItem } from '../timeline/timeline.ts';
import { quoted } from '../words.ts';
import {
  aspect,
  isAudible,
  isPicture,
  leadTrack,
  nameOf,
  refuse,
  seconds,
  sizeFor,
  suitable,
  wording,
} from './editing/inputs.ts';
import { placing } from './timeline/adding.ts';
import { defineTool, type Effect, type Scene, type Tool } from './tool.ts';

const model = z.string().min(1).max(200).optional().describe("Only when asked for: the workspace's default otherwise");

type Wish = Omit<Order, 'skill' | 'model' | 'files' | 'name'> & {
  model?: string;
  files?: Asset[];
  noun: string;
  about?: string;
};

function buy(
  skill: Skill,
  { model: wanted, files = [], noun, about, seconds: length, ...details }: Wish,
  scene: Scene,
): Effect {
  const chosen = chooseModel(scene.catalogue, skill, files, wanted);
  requireWithin(details.prompt.length, chosen.promptCharacters ?? Infinity, `Characters in a prompt for ${chosen.id}`);
  const problem = skill === 'voice' && isDraft(chosen) && whyUnspeakable(details.prompt);
  if (problem) refuse(problem);
  const subject = quoted(about ?? details.prompt);
  const fitted = length && fitSeconds(chosen, length);
  const name = `${noun[0]?.toUpperCase()}${noun.slice(1)}: ${subject.slice(1, -1)}`;
  const order = { skill, model: chosen.id, name, files: files.map(({ id }) => id), ...details, seconds: fitted };
  const facts = [chosen.id, fitted && `${fitted} s`, details.width && `${details.width}×${details.height}`].filter(
    Boolean,
  );
  return {
    kind: 'buy',
    order: Object.fromEntries(Object.entries(order).filter(([, value]) => value !== undefined)) as unknown as Order,
    change: `Generate ${isDraft(chosen) ? 'draft ' : ''}${noun} ${subject} (${facts.join(', ')})`,
  };
}

const sizeOf = ({ timeline: { width, height } }: Scene, ratio?: string) =>
  ratio ? sizeFor(ratio, Math.min(width, height)) : { width, height };

/** The one file behind some clips, or else the media named. */
function fileOf(
  scene: Scene,
  input: { target?: Reference; source?: Source },
  suits: typeof isAudible,
  needed: string,
): Asset {
  if (input.source) return scene.asset(input.source);
  const lead = new Set(leadTrack(scene.timeline).items);
  const items = suitable(
    scene,
    input.target,
    (item): item is MediaItem => suits(item) && (Boolean(input.target) || lead.has(item)),
    needed,
  );
  if (items.some(({ asset }) => asset !== items[0].asset))
    refuse(`${nameOf(items)} come from different files. Name one clip at a time.`);
  return scene.asset({ asset: items[0].asset });
}

const VERB = `(${MAKE}|draw|paint|compose|record|${ADD} #placed=yes)`;
const MODEL = '(using|with) [the] model {model:text}';
const WHERE = `${PLACE}|${WHEN}|(to|on|in|into) (the timeline|{:whole}) #placed=yes|${MODEL}|[just] (for|to|in) (the|my) library`;

/** The step that makes something, and the step that places it if the words give it a place. */
function making(
  tool: string,
  input: object,
  heard: Parameters<typeof placing>[0] & { placed?: string; model?: string },
  { step }: Hearing,
  extra = {},
): Call[] {
  const place = placing(heard);
  const make = { tool, input: { ...input, model: heard.model } };
  if (!heard.placed && place.at === undefined && !place.target) return [make];
  return [make, { tool: 'timeline.add', input: { source: { step }, ...place, ...extra } }];
}

const picturesIn = ({ refs }: Hearing) => refs.filter(({ kind }) => kind === 'image').map(({ id }) => ({ asset: id }));
const OF_SUBJECT = '(of|showing|depicting|that shows|featuring)';
const ASK_SUBJECT = () => {
  throw new Unclear('What should it show?', [], 'of');
};

const image = defineTool({
  name: 'generate.image',
  description: 'Make a picture. It goes to the library; a later step can place it.',
  input: z.object({
    prompt: wording,
    aspect: aspect.optional(),
    references: z.array(source).max(14).default([]),
    model,
  }),
  risk: 'spends',
  examples: ['make an image of a lighthouse at dawn and put it at the end'],
  phrases: [
    phrase(
      `${VERB} ${A} [ai] [generated] [{aspect:aspect}] [{style:mood}] (image|picture|photo|pic|still [image]|thumbnail|graphic|illustration #form=yes|drawing #form=yes|painting #form=yes) ${OF_SUBJECT} {prompt:words} [${WHERE}|for {seconds:seconds}|in {aspect:aspect}]*`,
      (heard, hearing) => {
        const form = heard.form && /illustration|drawing|painting/i.exec(hearing.words)?.[0];
        const prompt = [heard.prompt, [heard.style, form].filter(Boolean).join(' ')].filter(Boolean).join(', ');
        const input = { prompt, aspect: heard.aspect, references: picturesIn(hearing) };
        return making('generate.image', input, { placed: heard.seconds ? 'yes' : undefined, ...heard }, hearing, {
          seconds: heard.seconds,
        });
      },
    ),
    phrase('draw [me] {prompt:words}', (heard, { words }) =>
      /^draw (me )?an? (?!(arrow|circle|box|line|border))/i.test(words) && !/\b(on|over|around) the\b/i.test(words)
        ? heard
        : undefined,
    ),
    phrase(`${MAKE} (a|an) (image|picture|photo)`, ASK_SUBJECT),
  ],
  effect: ({ prompt, aspect: ratio, references, model: id }, scene) =>
    buy(
      'image',
      { noun: 'image', prompt, model: id, files: references.map(scene.asset), ...sizeOf(scene, ratio) },
      scene,
    ),
});

const video = defineTool({
  name: 'generate.video',
  description: 'Make one short shot, from words or from a still. For a piece with several shots, use film.produce.',
  input: z.object({
    prompt: wording,
    seconds: seconds.default(5),
    aspect: aspect.optional(),
    startImage: source.optional(),
    model,
  }),
  risk: 'spends',
  examples: ['generate a 5-second clip of waves on a beach'],
  phrases: [
    phrase(
      `${VERB} ${A} [ai|short|{seconds:seconds} [long] [of]|{aspect:aspect}]* (video [clip]|clip|shot|b roll [clip|shot|footage]|footage) ${OF_SUBJECT} {prompt:words} [${WHERE}|(for|lasting) {seconds:seconds}|{seconds:seconds} long|in {aspect:aspect}]*`,
      // Past the length of one shot, it is a film.
      (heard, hearing) =>
        (heard.seconds ?? 0) > 15 && /video/i.test(hearing.words)
          ? undefined
          : making(
              'generate.video',
              { prompt: heard.prompt, seconds: heard.seconds, aspect: heard.aspect },
              heard,
              hearing,
            ),
    ),
    phrase(
      '(animate {startImage:source}|turn {startImage:source} into a [{seconds:seconds}] (video|clip))',
      (heard, { kindOf }) =>
        kindOf(heard.startImage) === 'image'
          ? { ...heard, prompt: 'The picture comes to life with gentle, natural motion' }
          : undefined,
    ),
    phrase(`${MAKE} a (clip|shot)`, ASK_SUBJECT),
  ],
  effect: ({ prompt, seconds: length, aspect: ratio, startImage, model: id }, scene) =>
    buy(
      'video',
      {
        noun: 'video',
        prompt,
        model: id,
        seconds: length,
        files: startImage && [scene.asset(startImage)],
        ...sizeOf(scene, ratio),
      },
      scene,
    ),
});

const VOICEOVER = '(voiceover|voice over|vo|narration|narrator|voice|speech) [line|track]';

const voice = defineTool({
  name: 'generate.voice',
  description: 'Speak a text. It goes to the library; a later step can place it.',
  input: z.object({
    text: wording.describe('Exactly the words to say'),
    voice: z.string().min(1).max(100).optional(),
    model,
  }),
  risk: 'spends',
  examples: ["add a voiceover saying 'Welcome to the tour'"],
  phrases: [
    phrase(
      `(${VERB} ${A} ${VOICEOVER} [${WHERE}]* ([${SAYING}|of] {text:text}|${SAYING} {text:literal})|(narrate|say|read out|read|have (a|the) (voice|narrator) (say|read)) {text:text} [aloud|out loud|(as|in) a ${VOICEOVER}] #placed=yes|${ADD} {text:text} as [a] ${VOICEOVER} #placed=yes) [${WHERE}]*`,
      (heard, hearing) => making('generate.voice', { text: heard.text }, heard, hearing),
    ),
    phrase(`${VERB} ${A} (voiceover|voice over|narration)`, () => {
      throw new Unclear('What should the voice say?', [], 'saying');
    }),
  ],
  effect: ({ text, voice: speaker, model: id }, scene) =>
    buy('voice', { noun: 'voiceover', prompt: text, voice: speaker, model: id }, scene),
});

const USUAL_MUSIC_SECONDS = 30;

const music = defineTool({
  name: 'generate.music',
  description: 'Compose instrumental music. It goes to the library; a later step can place it.',
  input: z.object({
    prompt: wording,
    seconds: seconds.optional().describe('As long as the timeline when left out'),
    model,
  }),
  risk: 'spends',
  examples: ['add calm music', 'generate 20 seconds of upbeat jazz music'],
  phrases: [
    phrase(
      `${VERB} ${A} [a bit of] [{seconds:seconds} [of]] [{mood:mood}] [background|backing] (music [bed|track]|soundtrack|tune|jingle|backing track|(jazz|piano|beat|beats|guitar) [track] #genre=yes|(track|song|instrumental) #loose=yes) [${WHERE}|[for|lasting] {seconds:seconds} [long]|(in the background|(under|underneath|behind|throughout|over|for) [{:whole}]) #placed=yes|[quietly|softly] underneath #placed=yes|(that 's|that is|that sounds|that feels|something|with a) {mood:mood} [feel|vibe]]*`,
      (heard, hearing) => {
        // "The music" is already there, and "an audio track" is an empty one.
        if (
          /\bthe (background )?music/i.test(hearing.words) ||
          (heard.loose && (!heard.mood || /audio|video|text|sound|empty|voice|title|overlay|caption/i.test(heard.mood)))
        )
          return undefined;
        const genre = heard.genre && /jazz|piano|guitar|beats?/i.exec(hearing.words)?.[0];
        const prompt = `${[heard.mood, genre].filter(Boolean).join(' ') || 'gentle background'} music`;
        return making('generate.music', { prompt, seconds: heard.seconds }, heard, hearing, {
          background: true,
          seconds: heard.seconds,
        });
      },
    ),
    phrase(
      '(replace|swap|swap out|switch|change) {old:items} (with|for|to) (something {mood:mood}|[some|a] {mood:mood} (music|track|song|one))',
      ({ old, mood }, hearing) => {
        const items = old ? hearing.peek(old) : [];
        if (items.length === 0 || items.some(({ kind }) => kind !== 'audio')) return undefined;
        const made = making(
          'generate.music',
          { prompt: `${mood} music` },
          { placed: 'yes' },
          { ...hearing, step: hearing.step + 1 },
          { background: true },
        );
        return [{ tool: 'timeline.delete', input: { target: old } }, ...made];
      },
    ),
  ],
  effect({ prompt, seconds: wanted, model: id }, scene) {
    // Under a long piece, the music repeats.
    const most = chooseModel(scene.catalogue, 'music', [], id).seconds?.max ?? Infinity;
    const fitting = Math.min(most, Math.ceil(toSeconds(durationOf(scene.timeline))) || USUAL_MUSIC_SECONDS);
    return buy('music', { noun: 'music', prompt, model: id, seconds: wanted ?? fitting }, scene);
  },
});

/** Makes a new copy of a clip's footage, and swaps it in. */
const remaking = (tool: string, { target, ...input }: { target?: Reference }, { step }: Hearing): Call[] => [
  { tool, input: { target, ...input } },
  { tool: 'timeline.replace', input: { target, source: { step }, sameFootage: true } },
];

const sfx = defineTool({
  name: 'generate.sfx',
  description: "Make a copy of a clip's video with sound effects that match it. timeline.replace swaps it in.",
  input: z.object({ target: reference, prompt: wording.default('natural sound that matches the picture'), model }),
  risk: 'spends',
  examples: ['add sound effects to the first clip'],
  phrases: [
    phrase(
      `(${ADD}|${MAKE}) ${A} [{prompt:mood}] (sound (effect|effects)|sounds|sfx|foley) [of {prompt:words}] (to|for|on) {target:items}`,
      (heard, hearing) => remaking('generate.sfx', heard, hearing),
    ),
  ],
  effect({ target, prompt, model: id }, scene) {
    const file = fileOf(scene, { target }, (item): item is MediaItem => item.kind === 'video', 'video');
    return buy(
      'sfx',
      { noun: 'sound for', about: file.name, prompt, model: id, files: [file], seconds: toSeconds(file.duration) },
      scene,
    );
  },
});

const avatar = defineTool({
  name: 'generate.avatar',
  description: 'Make a portrait speak a recording, such as one from generate.voice.',
  input: z.object({ portrait: source, speech: source, model }),
  risk: 'spends',
  examples: ["make an avatar of logo.png saying 'Hello there'"],
  phrases: [
    phrase(
      `(${VERB} ${A} [talking] (avatar|talking head|presenter) [(of|from) {portrait:source}] ${SAYING}|(make|have) {portrait:source} say) {text:text} [${PLACE}|${WHEN}]*`,
      (heard, hearing) => {
        const [portrait = refuse('An avatar needs a portrait. Attach one with --ref.')] = heard.portrait
          ? [heard.portrait]
          : picturesIn(hearing);
        const speech = { step: hearing.step };
        const spoken = { tool: 'generate.voice', input: { text: heard.text } };
        return [
          spoken,
          ...making('generate.avatar', { portrait, speech }, heard, { ...hearing, step: hearing.step + 1 }),
        ];
      },
    ),
  ],
  effect({ portrait, speech, model: id }, scene) {
    const [face, words] = [scene.asset(portrait), scene.asset(speech)];
    return buy('avatar', { noun: 'avatar', about: face.name, prompt: '', model: id, files: [face, words] }, scene);
  },
});

const graphics = defineTool({
  name: 'generate.graphics',
  description: 'Make an animated title card as a video clip. It goes to the library; a later step can place it.',
  input: z.object({ text: wording, seconds: seconds.default(4), model }),
  risk: 'spends',
  examples: ["add an animated title saying 'Chapter one' at the start"],
  phrases: [
    phrase(
      `${VERB} ${A} [{seconds:seconds}] (animated (title [card]|text|intro|outro #at=end|graphic)|motion (graphic|graphics) [title]) ([${SAYING}|for|of] {text:text}|${SAYING} {text:literal}) [${WHERE}|for {seconds:seconds}]*`,
      (heard, hearing) => {
        const opening = heard.placed && heard.time === undefined && !heard.other ? { at: 'start' } : {};
        return making(
          'generate.graphics',
          { text: heard.text, seconds: heard.seconds },
          { ...opening, ...heard },
          hearing,
        );
      },
    ),
  ],
  effect: ({ text, seconds: length, model: id }, scene) =>
    buy('graphics', { noun: 'animated title', prompt: text, model: id, seconds: length, ...sizeOf(scene) }, scene),
});

const fromMedia = { target: reference.optional(), source: source.optional().describe('In place of target'), model };

const transcript = defineTool({
  name: 'generate.transcript',
  description: "Buy a transcript of one file's speech, for captions and shorts to use.",
  input: z.object(fromMedia),
  risk: 'spends',
  examples: ['transcribe the first clip'],
  phrases: [
    phrase(
      `transcribe ({target:scope}|the (audio|speech) [${OF} {target:scope}])|${MAKE} ${A} (transcript|transcription) [(of|for) {target:scope}]`,
    ),
  ],
  effect({ model: id, ...media }, scene) {
    const file = fileOf(scene, media, isAudible, 'sound');
    return buy('transcript', { noun: 'transcript of', about: file.name, prompt: '', model: id, files: [file] }, scene);
  },
});

const upscale = defineTool({
  name: 'generate.upscale',
  description: "Make a larger copy of a picture or of a clip's video. timeline.replace swaps it in.",
  input: z.object({ ...fromMedia, factor: z.int().min(2).max(4).default(2) }),
  risk: 'spends',
  examples: ['upscale the first clip 2x'],
  phrases: [
    phrase(
      '(upscale|upres|up res|upsample) ({target:items}|{source:source}) [[by|to] {factor:count} (x|×|times)]',
      (heard, hearing) => (heard.target ? remaking('generate.upscale', heard, hearing) : heard),
    ),
  ],
  effect({ model: id, factor, ...media }, scene) {
    const file = fileOf(scene, media, isPicture, 'picture');
    const { width, height } = file.picture ?? refuse(`${quoted(file.name)} has no picture.`);
    return buy(
      'upscale',
      {
        noun: 'upscale of',
        about: file.name,
        prompt: '',
        model: id,
        files: [file],
        factor,
        width: width * factor,
        height: height * factor,
      },
      scene,
    );
  },
});

export const GENERATE_TOOLS: Tool[] = [image, video, voice, music, sfx, avatar, graphics, transcript, upscale];
