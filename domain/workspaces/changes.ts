/** What has just changed in a workspace. It says what to read again, and holds none of the data. */
export interface Changes {
  /** The runs whose record grew, and the batches that they are rows of. */
  runs: string[];
  /** The names of the projects that were saved. */
  projects: string[];
  /** Its settings, members, granted credits or brake. */
  workspace: boolean;
}

/** An event stream is never silent for longer. */
export const PING_EVERY_MS = 15_000;
