import { oneOf } from '../../offline-planner/free-text.ts';

const FRAMING = `(?:(?:extreme|medium|very|slow|quick|final|opening|closing|reverse|new|wide|tight|low|high) )?${oneOf(`
  close_?up(?:_shot)? closer? e?cu mcu ms ws ls wide(?:r|_shot)? shot angle pov insert (?:we_)?open_on (?:opening|final|closing|last)_(?:frame|image|visual) cutaway montage intercut flashback
  (?:establishing|aerial|tracking|long|full|two|drone|overhead|hero|pack|product)_?shot establishing aerial overhead macro
  split_screen series_of_shots slow_motion time_?lapse freeze_frame pan zoom_(?:in|out) pull_back push_in reveal
  (?:product_)?(?:photo|image) logo`)}(?: (?:on|of|to))?`;

const LABELS = {
  narration: oneOf(`narrator narration narrator_vo vo_narrator v_?o voice_?over(?:_script|_text)? voice announcer anncr
    anncr_vo announcer_vo avo spoken script`),
  /** Speech, whose speaker may be named next. */
  dialogue: oneOf('dialogue dialog lines? speech'),
  /** Speech, music or a sound. */
  audio: oneOf('audio(?:_cue)? what_we_hear'),
  picture:
    oneOf(`visuals?(?:_cue)? video picture action description (?:scene|shot|visual)_description b_?roll footage animation
    what_we_see we_see stage_directions? direction`),
  /** A picture, whose label is part of its description. */
  framing: FRAMING,
  camera: oneOf('camera(?:_move|_movement|_angle|_direction)? motion movement shot_type framing'),
  text: oneOf(`supers? super_(?:title|text) text_(?:super|appears) super_?impose[ds]? on_?screen(?:_text|_title|_caption|_graphic|_super)? text(?:_on_?screen|_overlay|_card)?
    screen_text overlay(?:_text)? title_card title_over caption subtitle chyron lower_third card end_(?:card|slate|frame|screen|text|title)
    (?:final|closing)_(?:text|title|card) graphics? gfx cg ost tagline slogan cta call_to_action legal disclaimer`),
  sound: oneOf('sfx fx sounds? sound_(?:effects?|fx|design|cue) foley'),
  ambience: oneOf('ambience ambiance ambient(?:_sound)? atmos room_tone nat_sound'),
  music: oneOf('music (?:background_)music music_(?:cue|bed|style) bgm score soundtrack mx'),
  setting: oneOf('setting location place scene background'),
  transition:
    oneOf(`transition (?:smash_|match_|jump_|hard_|quick_)?cut(?:_back)?(?:_to)? (?:cross_?)?(?:fade|dissolve)(?:_in|_out|_up)?(?:_to|_on)?
    wipe(?:_to)? back_to`),
  title: oneOf('title (?:video|film|script|ad|working)_title'),
  style: oneOf('style visual_style look tone mood genre'),
  cast: oneOf('cast characters? cast_of_characters cast_list character_list dramatis_personae starring'),
  length: oneOf(
    'duration length time timing timecode timestamp run_?time running_time (?:total|estimated)_(?:length|duration|run_?time|time)',
  ),
  /** About the film, and no part of it. */
  note: oneOf(`(?:(?:production|director'?s?|editing|editor'?s?|additional|general|technical)_)?(?:notes?|tips) nb credit
    written_by by draft(?:_date)? copyright revision version product brand project format
    aspect_ratio platform (?:target_)?audience objective goal logline synopsis summary concept props costumes? wardrobe lighting
    word_count hashtags`),
};
export type Label = keyof typeof LABELS;

const PATTERNS = Object.entries(LABELS).map(([label, words]) => [label as Label, new RegExp(`^${words}$`)] as const);

/** What the words before a colon, or at the head of a column, say of the text under them. */
export function labelOf(name: string): Label | undefined {
  if (name.length > 40) return undefined;
  const words = name.toLowerCase().replaceAll('.', '').replaceAll('’', "'").replaceAll('-', ' ').trim();
  const [first = '', second] = words.replace(/^v\/o$/, 'vo').split(/ ?[/&+] ?| and /);
  const label = PATTERNS.find(([, pattern]) => pattern.test(first))?.[0];
  const isHeard = label === 'narration' || label === 'dialogue' || label === 'music' || label === 'sound';
  return second && isHeard ? 'audio' : label;
}

const STARTS_WITH_FRAMING = new RegExp(
  String.raw`^(?:${FRAMING}|back to|later|moments later|meanwhile|black|over black|on black|silence|the next|next (?:day|morning)|end of|act \w+)\b(?!(?<=^ms)\.? \w+$)`,
  'i',
);

/** Whether a line in capitals is a direction to the camera, though it stands where a character's name could. */
export const isShotHeading = (text: string): boolean =>
  STARTS_WITH_FRAMING.test(text.slice(0, 60).replaceAll('-', ' '));

const LEADS_INTO_PROSE = new RegExp(
  `^${oneOf(`remember warning caution important (?:pro_)?tip step fact fun_fact question answer example result bonus spoiler update
    first second third next then finally plus also ps problem solution price website web email phone address hours open
    when where what why how today new sale offer rule reason number one two three part chapter day hook intro outro https? www`)}(?: (?:\\d+|one|two|three|things?|up|now|off))?$`,
  'i',
);

/** "Remember: we close at five" has no speaker. */
export const leadsIntoProse = (name: string): boolean => LEADS_INTO_PROSE.test(name);

/** Keys of a title page that could also be a character's name. */
export const isCredit = (name: string): boolean => /^(?:authors?|source|date|contact|client|agency)$/i.test(name);
