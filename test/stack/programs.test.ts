import { chmod, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, expect, inject, test } from 'vitest';
import { findPrograms } from '../../stack/index.ts';
import { findOrInstall } from '../../stack/install.ts';
import { FFMPEG } from '../../stack/programs.ts';

const { programs } = inject('settings');
const folder = await mkdtemp(join(tmpdir(), 'greenlight-programs-'));
afterAll(() => rm(folder, { recursive: true }));

for (const name of ['ffmpeg', 'ffprobe']) {
  await writeFile(join(folder, name), '#!/bin/sh\necho "configuration: --enable-libx264"\n');
  await chmod(join(folder, name), 0o755);
}

test.each([
  ['Latin', 'Zażółć', 'NotoSans-'],
  ['Arabic', 'مرحبا', 'NotoSansArabic'],
  ['Devanagari', 'नमस्ते', 'NotoSans'],
  ['Chinese and Japanese', '你好こんにちは', 'NotoSansSC'],
  ['Korean', '안녕', 'NotoSansKR'],
  ['emoji', '🎬😀', 'NotoEmoji'],
])('libass draws %s', async (script, text, font) => {
  await writeFile(join(folder, `${script}.srt`), `1\n00:00:00,000 --> 00:00:01,000\n${text}\n`);
  const draw = execa({ cwd: folder, env: programs.env, encoding: 'latin1' });
  const { stdout, stderr } =
    await draw`${programs.ffmpeg} -f lavfi -i color=black:s=1280x720 -vf ${`subtitles=${script}.srt`} -frames:v 1 -pix_fmt gray -f rawvideo -`;

  expect(stderr).not.toMatch(/failed to find any fallback|Fontconfig (error|warning)/i);
  if (process.platform === 'linux') expect(stderr).toContain(font);
  expect([...Buffer.from(stdout, 'latin1')].filter((level) => level > 128).length).toBeGreaterThan(20);
});

test('an ffmpeg on PATH that cannot draw text is passed over', async () => {
  const found = await findPrograms({ ...process.env, PATH: `${folder}:${process.env.PATH}` });
  expect(found.ffmpeg).toBe(programs.ffmpeg);
});

test('a setting that names an unfit program is refused with the reason', async () => {
  const naming = (path) => findPrograms({ ...process.env, GREENLIGHT_FFMPEG: path });
  await expect(naming(join(folder, 'ffmpeg'))).rejects.toThrow(/GREENLIGHT_FFMPEG names .* built without libass/);
  await expect(naming(join(folder, 'absent'))).rejects.toThrow(/is not a program/);
});

test('with no way to install a program, the refusal gives the command to run', async () => {
  const bare = { PATH: folder, GREENLIGHT_CACHE: join(folder, 'cache') };
  await expect(findOrInstall({ ...FFMPEG, folders: [] }, bare)).rejects.toThrow(
    /Run ".* install .*ffmpeg", or set GREENLIGHT_FFMPEG/,
  );
});
