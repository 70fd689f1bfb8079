import { refuseAt } from '../../domain/templates/limits.ts';
import type { Declaration } from '../../domain/templates/stylesheet.ts';
import { quoted } from '../../domain/words.ts';
import { takumi } from './takumi.ts';

const MAX_REMEMBERED = 20_000;
const supported = new Set<string>();

const textOf = ({ property, value }: Declaration) => `${property}: ${value}`;

/** Takumi skips CSS that it does not know, as a browser does. So each declaration is first put to it with @supports. */
export async function requireSupported(declarations: Declaration[]): Promise<void> {
  const unknown = [...new Map(declarations.map((each) => [textOf(each), each]))].filter(
    ([text]) => !supported.has(text),
  );
  if (unknown.length === 0) return;
  const probes = unknown.map((_, index) => ({ type: 'container' as const, className: `probe${index}` }));
  // A sheet each, so that one with an open bracket cannot swallow the next.
  const css = unknown.map(([text], index) => `@supports (${text}) { .probe${index} { width: 1px } }`);
  const row = { type: 'container' as const, style: { display: 'flex' }, children: probes };
  const { children } = await (await takumi()).measure(row, { css });

  const failed = unknown.filter((_, index) => children[index]?.width !== 1).sort(([, a], [, b]) => a.line - b.line);
  const [first, ...others] = failed.map(([text, { line }]) => ({ text: quoted(text), line }));
  if (first) {
    const more = others.slice(0, 10).map(({ text, line }) => `${text} (line ${line})`);
    refuseAt(first.line, `${first.text} is not supported.${more.length > 0 ? ` Nor is ${more.join(', ')}.` : ''}`);
  }
  if (supported.size > MAX_REMEMBERED) supported.clear();
  for (const [text] of unknown) supported.add(text);
}
