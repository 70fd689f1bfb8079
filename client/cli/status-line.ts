let shown = '';

/** One line that is rewritten in place on a terminal, and left out elsewhere. Empty text clears it. */
export function showStatus(text: string): void {
  const { stderr } = process;
  if (!stderr.isTTY || text === shown) return;
  stderr.cursorTo(0);
  stderr.clearLine(0);
  stderr.write(text.replace(/\p{Cc}/gu, '').slice(0, stderr.columns - 1));
  shown = text;
}
