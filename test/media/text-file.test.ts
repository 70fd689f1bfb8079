import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { decodeText } from '../../adapters/files/text-file.ts';

test.each([
  ['win1252', 'id,text\n1,Fresh bread for the whole family at £4 a loaf\n2,The best cakes in town, and only £6 each'],
  ['win1252', 'id;text\n1;Frische Brötchen für die ganze Familie\n2;Süße Grüße aus der Bäckerei'],
  ['win1250', 'id;tekst\n1;Świeży chleb dla całej rodziny\n2;Najlepsze ciasta w mieście'],
  ['shift_jis', 'id,text\n1,家族みんなのための焼きたてのパンです'],
  ['utf16', 'a,b\n1,é'],
])('a file saved as %s reads as it was typed', (encoding, text) => {
  expect(decodeText(iconv.encode(text, encoding))).toBe(text);
});

test.each([
  ['win1252', 'item,price\nbread,£4\ncake,£6'],
  ['win1251', 'id;текст\n1;Свежий хлеб для всей семьи'],
  ['gbk', 'id,text\n1,为全家准备的新鲜面包，每天都有'],
])('a file in %s that could be read another way is refused, not guessed at', (encoding, text) => {
  expect(() => decodeText(iconv.encode(text, encoding), 'rows.csv')).toThrow('rows.csv is not UTF-8');
});
