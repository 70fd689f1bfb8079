/** A number picks an option only where the question has options. "5" may as well be five seconds. */
export function answerFrom(text: string, options: readonly unknown[]): { option: number } | { text: string } {
  return /^\s*[1-9]\s*$/.test(text) && options.length > 0 ? { option: Number(text) } : { text };
}
