import bezier from 'bezier-easing';

/** Maps the share of the time between two keyframes that has passed to the share of the change that is made. */
export type Easing = (share: number) => number;

const NAMED: Record<string, string> = {
  linear: 'cubic-bezier(0, 0, 1, 1)',
  ease: 'cubic-bezier(.25, .1, .25, 1)',
  'ease-in': 'cubic-bezier(.42, 0, 1, 1)',
  'ease-out': 'cubic-bezier(0, 0, .58, 1)',
  'ease-in-out': 'cubic-bezier(.42, 0, .58, 1)',
  'step-start': 'steps(1, start)',
  'step-end': 'steps(1, end)',
};

/** A CSS easing function, which has passed the engine's check. */
export function easingOf(text: string): Easing {
  const [, name, inside = ''] = /^([\w-]+)\((.*)\)$/.exec(NAMED[text] ?? text) ?? [];
  const [a = 0, b = 0, c = 1, d = 1] = inside.split(',').map(Number);
  if (name !== 'steps') return bezier(a, b, c, d);
  const early = /start|both/.test(inside) ? 1 : 0;
  const jumps = a + Number(inside.includes('both')) - Number(inside.includes('none'));
  return (share) => Math.min(1, (Math.floor(share * a + 1e-9) + early) / jumps);
}
