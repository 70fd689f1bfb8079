import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { builtInFontFile } from '../adapters/files/fonts.ts';
import type { Env } from '../config/env.ts';
import { BUILT_IN_FAMILIES } from '../domain/render/typefaces.ts';
import { withLock } from './lock.ts';
import { cacheOf } from './paths.ts';

const FAMILIES = BUILT_IN_FAMILIES.map(({ family }) => family);

const filesOf = (family: string) => [builtInFontFile(family, false), builtInFontFile(family, true)];
const xmlText = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

// The system's fonts come after ours, for other scripts. libass draws outlines only, so colour fonts are left out.
const configuration = (folder: string) => `<?xml version="1.0"?>
<fontconfig>
  <dir>${xmlText(folder)}/files</dir>
  <dir>/usr/share/fonts</dir>
  <dir>/usr/local/share/fonts</dir>
  <dir prefix="xdg">fonts</dir>
  <cachedir>${xmlText(folder)}/cache</cachedir>
  <selectfont><rejectfont>
    <pattern><patelt name="color"><bool>true</bool></patelt></pattern>
  </rejectfont></selectfont>
  <match target="pattern"><edit name="family" mode="append_last" binding="strong">
    ${FAMILIES.map((family) => `<string>${family}</string>`).join('')}
  </edit></match>
</fontconfig>
`;

/** Points fontconfig, and so libass, at fonts for Latin, Arabic, Devanagari, CJK and emoji on any machine. */
export async function fontEnvironment(env: Env): Promise<Record<string, string>> {
  const version = createHash('sha256').update(configuration('')).digest('hex').slice(0, 8);
  const folder = join(cacheOf(env), `fonts-${version}`);
  const file = join(folder, 'fonts.conf');
  const isCurrent = async () => existsSync(file) && (await readFile(file, 'utf8')) === configuration(folder);
  if (!(await isCurrent())) {
    await withLock(folder, async () => {
      if (await isCurrent()) return;
      await mkdir(join(folder, 'files'), { recursive: true });
      for (const font of FAMILIES.flatMap(filesOf)) await copyFile(font, join(folder, 'files', basename(font)));
      await writeFile(`${file}.new`, configuration(folder));
      await rename(`${file}.new`, file);
    });
  }
  return { FONTCONFIG_FILE: file };
}
