/** What a person can say was off, without writing a sentence. */
export const FEEDBACK_ASPECTS = ['timing', 'audio', 'pacing', 'content', 'preference'] as const;
