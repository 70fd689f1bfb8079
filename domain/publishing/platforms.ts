// Each platform's rules. Planning needs them and cannot import an adapter, so they are apart from adapters/platforms/.

export const VISIBILITIES = ['private', 'friends', 'unlisted', 'public'] as const;
export type Visibility = (typeof VISIBILITIES)[number];

/** What a post can declare itself to be. */
export const DECLARATIONS = { madeForKids: 'made for kids', sponsored: 'a paid partnership' } as const;
export type Declaration = keyof typeof DECLARATIONS;

export type Bounds = [least: number, most: number];

export interface PlatformRules {
  title: string;
  /** How a request names it, in the offline planner's notation. */
  spoken: string;
  /** What the platform calls the id of a developer's app. */
  clientId: string;
  /** A title is required, so the file's name stands in for a missing one. */
  text: { is: 'caption' | 'title'; characters: number };
  /** Absent if a post has no description. */
  descriptionBytes?: number;
  /** Characters that neither the text nor the description may hold. */
  forbidden?: string[];
  /** The declarations that it takes, each with the visibilities that may carry it. */
  declarations: Partial<Record<Declaration, readonly Visibility[]>>;
  bytes: number;
  fps?: Bounds;
  side?: Bounds;
  /** A film that has this among its shapes is posted in it. */
  shape?: string;
}

const RULES = {
  tiktok: {
    title: 'TikTok',
    spoken: '(tiktok|tik tok)',
    clientId: 'Client key',
    text: { is: 'caption', characters: 2200 },
    declarations: { sponsored: ['friends', 'public'] },
    bytes: 4e9,
    fps: [23, 60],
    side: [360, 4096],
    shape: '9:16',
  },
  youtube: {
    title: 'YouTube',
    spoken: '(youtube|you tube|yt) [shorts]',
    clientId: 'Client id',
    text: { is: 'title', characters: 100 },
    descriptionBytes: 5000,
    forbidden: ['<', '>'],
    declarations: { madeForKids: ['private', 'unlisted', 'public'] },
    bytes: 256e9,
  },
} satisfies Record<string, PlatformRules>;

export type PlatformName = keyof typeof RULES;
export const PLATFORM_RULES: Record<PlatformName, PlatformRules> = RULES;
export const PLATFORM_NAMES = Object.keys(RULES) as [PlatformName, ...PlatformName[]];

export const titleOf = (name: PlatformName): string => RULES[name].title;

/** Of every platform, or of those whose rules pass a test. */
export const platformTitles = (where: (rules: PlatformRules) => unknown = () => true): string[] =>
  PLATFORM_NAMES.filter((name) => where(RULES[name])).map(titleOf);
