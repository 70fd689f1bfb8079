import { media } from '../activities.ts';

// These are workflows so that they run on a worker, which has the speech model and its settings.

/** Transcribes a spoken request, with any secret in it scrubbed. `audio` is the recording's asset id. */
export const hear = (input: { workspace: string; audio: string }): Promise<string> => media().hearRequest(input);

/** Speaks a text in the built-in synthetic voice, and resolves to the recording's asset id. */
export const readAloud = (input: { workspace: string; text: string }): Promise<string> => media().speakReply(input);
