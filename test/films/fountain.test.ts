import { expect, test } from 'vitest';
import { readScreenplay } from '../../domain/films/screenplay/read.ts';

const SCENE = 'INT. SHOP - DAY\n\nA bell rings.\n\nMAYA\nHello there.\n\n';
const after = (text) => readScreenplay(SCENE + text).elements.slice(3);

test("a title page's own keys are neither said nor filmed", () => {
  const page =
    'Title: Loaf\nEpisode: 2\nFormat: screenplay\nFont: Courier Prime\nHeader:\n\tBlue pages\n\tSecond pass\n\n';
  expect(readScreenplay(page + SCENE)).toEqual({ ...readScreenplay(SCENE), title: 'Loaf' });
});

test('a speech straight under a title is no key of a title page', () => {
  const { elements } = readScreenplay('Title: Loaf\nTom: Is anyone there?\n\nINT. SHOP - DAY\n\nMaya: Only me.');
  expect(elements.flatMap(({ speaker }) => speaker ?? [])).toEqual(['Tom', 'Maya']);
});

test.each([
  ['@van der Berg, Jr. (V.O.)\nNo.', { speaker: 'van der Berg, Jr.', text: 'No.', offScreen: true }],
  ['@"Lucky" Joe ^\nSure.', { speaker: '"Lucky" Joe', text: 'Sure.' }],
  ['DEALER\n(quietly)\n21.', { speaker: 'Dealer', text: '21.', direction: 'quietly' }],
  ['JO\nWait.\n1999.', { speaker: 'Jo', text: 'Wait. 1999.' }],
  ['> Fade away', { kind: 'transition', dissolve: true }],
])('%j is read as Fountain has it', (text, element) => {
  expect(after(text)).toMatchObject([element]);
});
