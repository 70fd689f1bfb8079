import { media } from '../activities.ts';

// Both run on a worker, which is where the speech model and its settings are.

/** The words in a recording, without their secrets. */
export const hear = (input: { workspace: string; audio: string }): Promise<string> => media().hearRequest(input);

/** Resolves to the id of an asset in which the draft voice says the text. */
export const readAloud = (input: { workspace: string; text: string }): Promise<string> => media().speakReply(input);
