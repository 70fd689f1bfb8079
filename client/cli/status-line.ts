let shown = '';

/** One line that is rewritten in place on a terminal, and left out elsewhere. Empty text clears it. */
export function showStatus(text: string): void {
  const { stderr } = process;
  if (!stderr.isTTY || text === shown) return;
  stderr.cursorTo(0);
  stderr.clearLine(0);
  // With wrapping off, the terminal cuts the line at its edge, however wide the characters are.
  stderr.write(`\x1b[?7l${text.replace(/\p{Cc}/gu, '')}\x1b[?7h`);
  shown = text;
}
