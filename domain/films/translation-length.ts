import stringWidth from 'string-width';

/** The longest that a model's translation may be. A line is priced at this until it has one. */
export const mostCharactersFor = (text: string): number => Math.min(1000, 2 * stringWidth(text) + 30);
