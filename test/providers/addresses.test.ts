import fc from 'fast-check';
import { expect, test } from 'vitest';
import { classifyUrl, isPublicIp, publicOnly } from '../../adapters/http/addresses.ts';

// Nothing here opens a connection or looks up a name.
const PROXY = 'http://127.0.0.1:4000';

test.each([
  'http://files.example.com/a.mp4',
  'file:///etc/hosts',
  'data:video/mp4;base64,AAAA',
  `blob:${PROXY}/id`,
  'not an address',
  'https://user:secret@files.example.com/',
  'http://127.0.0.1:4001/',
  'http://127.0.0.1:4000@files.example.com/',
  'https://127.0.0.1:4000/',
  'https://2130706433/',
  'https://0x7f.1/',
  'https://0.0.0.0/',
  'https://10.1.2.3/',
  'https://100.64.0.1/',
  'https://169.254.0.1/',
  'https://172.31.255.255/',
  'https://192.168.0.1/',
  'https://198.18.0.1/',
  'https://224.0.0.1/',
  'https://[::]/',
  'https://[::1]/',
  'https://[fe80::1]/',
  'https://[fd00::1]/',
  'https://[64:ff9b::a00:1]/',
  'https://[2002:a00:1::]/',
])('%s is refused', (address) => {
  expect(() => classifyUrl(address, PROXY)).toThrow(/only to and from public HTTPS/);
});

test('public HTTPS addresses and the base URL are allowed', () => {
  expect(classifyUrl('https://files.example.com/a.mp4?x=1')).toBe('public');
  expect(classifyUrl('https://172.32.0.1/')).toBe('public');
  expect(classifyUrl('https://[2606:4700::1]/')).toBe('public');
  expect(classifyUrl(`${PROXY}/files/1`, PROXY)).toBe('trusted');
});

test('no IPv4 address becomes public by being written as IPv6', () => {
  const dressed = (ip) => [`::ffff:${ip}`, `::${ip}`, `64:ff9b::${ip}`];
  fc.assert(
    fc.property(fc.ipV4(), (ip) => isPublicIp(ip) || !dressed(ip).some(isPublicIp)),
    { seed: 1, numRuns: 2000 },
  );
});

test('a refusal never repeats the signed part of an address', () => {
  expect(() => classifyUrl('http://files.example.com/a?signature=abc')).toThrow(
    /and files.example.com is not HTTPS\.$/,
  );
});

test('a name is used only if every address that it resolves to is public', async () => {
  const ask = (addresses, all) =>
    new Promise((resolve) => {
      const lookup = publicOnly(async () => addresses.map((address) => ({ address, family: 4 })));
      lookup('files.example.com', { all }, (error, found) => resolve(error?.message ?? found));
    });

  expect(await ask(['172.32.0.1'], false)).toBe('172.32.0.1');
  expect(await ask(['172.32.0.1'], true)).toEqual([{ address: '172.32.0.1', family: 4 }]);
  expect(await ask(['172.32.0.1', '10.0.0.1'], true)).toMatch(/is not public/);
  expect(await ask([], true)).toMatch(/is not public/);
});
