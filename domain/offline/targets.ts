import { type Phrase, phrase, type Slots } from './phrase.ts';

export const TARGETS: { [Kind in keyof Slots]?: Phrase<Slots[Kind]>[] } = {
  whole: [
    phrase('(it|this|that) [all]', (_, { made }) => (made?.loose ? undefined : true)),
    phrase(
      'everything|all of it|(the|this|my|our) [whole|entire|full] (video|project|timeline|thing|edit|film|movie|piece|footage|talk|recording|interview)',
      () => true,
    ),
  ],
  items: [
    phrase('[the] {n:ordinal} clip', ({ n = 1 }) => ({ by: 'position', kind: 'clip', from: n, to: n })),
    phrase('[the] last clip', () => ({ by: 'position', kind: 'clip', from: -1, to: -1 })),
  ],
  source: [phrase('it|that', (_, { made }) => (made?.loose ? { step: made.step } : undefined))],
};
