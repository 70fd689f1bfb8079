import type { OutputOf } from '../../client/http.ts';

export type Run = OutputOf<'getRun'>;
export type Plan = NonNullable<Run['plan']>;
export type Step = Plan['steps'][number];
export type Job = OutputOf<'listJobs'>[number];
export type RunEvent = OutputOf<'getRecord'>[number];
export type Asset = OutputOf<'getAsset'>;
export type Timeline = OutputOf<'getTimeline'>;
export type Track = Timeline['tracks'][number];
export type Item = Track['items'][number];
export type Film = OutputOf<'getFilm'>;
export type Recipe = OutputOf<'listRecipes'>[number];
export type Template = OutputOf<'listTemplates'>[number];
export type Schedule = OutputOf<'listSchedules'>[number];
