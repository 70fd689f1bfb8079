import { expect, test } from 'vitest';
import { decodeText } from '../../adapters/files/text-file.ts';

const hex = (digits) => Buffer.from(digits, 'hex');
const utf16 = (text) => Buffer.from(text, 'utf16le');

test.each([
  ['windows-1252', hex('a334208020939294'), '£4 € “’”'],
  ['Latin1', hex('a334'), '£4'],
  ['windows-1250', hex('a3349c'), 'Ł4ś'],
  ['windows-1251', hex('f5ebe5e1'), 'хлеб'],
  ['shift_jis', hex('83708393'), 'パン'],
  ['gbk', hex('c3e6b0fc'), '面包'],
  ['utf-16le', utf16('It’s £4'), 'It’s £4'],
])('a file that is named as %s reads as it was typed', (encoding, bytes, text) => {
  expect(decodeText(bytes, { encoding })).toBe(text);
});

test.each([
  ['UTF-8', Buffer.from('\uFEFF£4')],
  ['UTF-16LE', utf16('\uFEFF£4')],
  ['UTF-16BE', utf16('\uFEFF£4').swap16()],
])('a byte-order mark for %s is believed, whatever is named', (_, bytes) => {
  expect([decodeText(bytes), decodeText(bytes, { encoding: 'windows-1250' })]).toEqual(['£4', '£4']);
});

test.each([
  [
    'an older encoding that is not named',
    Buffer.from('Bread for the whole family at £4', 'latin1'),
    undefined,
    'UTF-8',
  ],
  ['UTF-16 with no mark, though it is valid UTF-8', utf16('It’s хлеб, fresh'), undefined, 'UTF-8'],
  ['UTF-16 that is cut short', utf16('\uFEFF£4').subarray(0, -1), undefined, 'UTF-16LE'],
  ['half of a character', hex('837083'), 'shift_jis', 'Shift_JIS'],
  ['a byte that its code page leaves undefined', hex('619c'), 'iso-8859-2', 'ISO-8859-2'],
])('a file with %s is refused, with its name, the cause and the option', (_, bytes, encoding, tried) => {
  expect(() => decodeText(bytes, { name: 'rows.csv', encoding })).toThrow(
    new RegExp(`^"rows.csv" cannot be read: it is not valid ${tried}\\..*--encoding`),
  );
});

test('an encoding that does not exist is refused', () => {
  expect(() => decodeText(hex('61'), { encoding: 'ansi' })).toThrow('no encoding is called "ansi"');
});
