import type { Size } from '../render/input.ts';

export type MediaQuery = (viewport: Size) => boolean;

const FEATURES: Record<string, (viewport: Size) => number> = {
  width: ({ width }) => width,
  height: ({ height }) => height,
  'aspect-ratio': ({ width, height }) => width / height,
};

/** Sizes are even numbers of pixels, so a ratio such as 16/9 is seldom met exactly. */
const TOLERANCE = 0.005;

function operandOf(text: string): ((viewport: Size) => number) | undefined {
  if (Object.hasOwn(FEATURES, text)) return FEATURES[text];
  const [, over, under = 1] = /^([\d.]+)(?:px|\s*\/\s*([\d.]+))?$/.exec(text) ?? [];
  return over === undefined ? undefined : () => Number(over) / Number(under);
}

function holds(left: number, operator: string, right: number): boolean {
  if (Math.abs(left - right) <= TOLERANCE * right) return operator.includes('=');
  return operator.startsWith(left < right ? '<' : '>');
}

function featureOf(text: string): MediaQuery | undefined {
  if (text === 'screen' || text === 'all') return () => true;
  const inner = /^\((.*)\)$/.exec(text)?.[1]?.trim() ?? '';
  const orientation = /^orientation ?: ?(portrait|landscape)$/.exec(inner)?.[1];
  if (orientation) return ({ width, height }) => height >= width === (orientation === 'portrait');

  const range = inner.replace(/^(min-|max-)?([a-z-]+) ?:/, (_, bound, name) =>
    bound ? `${name} ${bound === 'min-' ? '>=' : '<='}` : `${name} =`,
  );
  const parts = range.split(/([<>]=?|=)/).map((part) => part.trim());
  const operands = parts.flatMap((part, index) => (index % 2 ? [] : (operandOf(part) ?? [])));
  if (parts.length < 3 || operands.length * 2 !== parts.length + 1) return undefined;
  return (viewport) => {
    const values = operands.map((operand) => operand(viewport));
    return values.slice(1).every((right, index) => holds(values[index] ?? 0, parts[2 * index + 1] ?? '', right));
  };
}

/** Undefined for a query about anything but the canvas's size and shape. */
export function parseMediaQuery(text: string): MediaQuery | undefined {
  const alternatives = text
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .split(/,| or /)
    .map((query) => query.split(' and ').map((feature) => featureOf(feature.trim().replace(/^only /, ''))));
  if (alternatives.flat().includes(undefined)) return undefined;
  return (viewport) => alternatives.some((features) => features.every((feature) => feature?.(viewport)));
}
