/** A step as a planner suggests it. Nothing in it is trusted until it has been rehearsed. */
export interface ProposedStep {
  tool: string;
  input: unknown;
  why: string;
  /** The words of the request that it came from. */
  words: string;
}

export interface NumberedStep extends ProposedStep {
  /** Its place in the plan, from 1. It stays the same when the rest of a plan is approved again or retried. */
  number: number;
}

/** What a finished step left for the steps after it, and for the person. */
export interface StepResult {
  asset?: string;
  /** Items that it added to the timeline. */
  items?: string[];
  /** Projects that it made. */
  projects?: string[];
  /** Asset ids of the files that it rendered. */
  files?: string[];
  /** The shape of each of those files, if the step asked for shapes. */
  shapes?: string[];
  /** What a film delivers besides its `asset`. `suffix` ends the file's name. A video's has no extension, and it has a project. */
  extras?: { asset: string; suffix: string; project?: string }[];
  /** For a row's step that bought nothing: the key of the order whose result it took. */
  reused?: string;
  /** Where its posts can be seen. */
  links?: string[];
  /** The runs that made the rows of its recipe. */
  runs?: string[];
  answer?: string;
}
