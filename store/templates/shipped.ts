import { readdir, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { hashOf } from '../../domain/hash.ts';
import { factsOf, type SavedTemplate, SHIPPED } from '../../domain/templates/saved.ts';

/** package.json maps `#package` to itself, so this holds in the source and in every bundle. */
const inPackage = (...parts: string[]) => join(dirname(createRequire(import.meta.url).resolve('#package')), ...parts);

/** The page that people read is also what a model is taught from. */
export const languageReference = (): Promise<string> => readFile(inPackage('docs', 'template-language.md'), 'utf8');

/** Refuses HTML that is no template. The parsers are slow to load, so they wait until there is one to read. */
export async function templateFrom(given: Pick<SavedTemplate, 'name' | 'version' | 'html' | 'refs'>) {
  const { parseTemplate } = await import('../../domain/templates/template.ts');
  const { html, refs } = given;
  return { ...factsOf(parseTemplate(html)), ...given, hash: hashOf([html, refs]) } satisfies SavedTemplate;
}

export const shippedNames = async (): Promise<string[]> =>
  (await readdir(inPackage('templates')))
    .flatMap((file) => (file.endsWith('.html') ? basename(file, '.html') : []))
    .sort();

const loaded = new Map<string, SavedTemplate>();

export async function findShipped(name: string): Promise<SavedTemplate | undefined> {
  if (!loaded.has(name) && (await shippedNames()).includes(name)) {
    const html = await readFile(inPackage('templates', `${name}.html`), 'utf8');
    loaded.set(name, await templateFrom({ name, version: SHIPPED, html, refs: {} }));
  }
  return loaded.get(name);
}
