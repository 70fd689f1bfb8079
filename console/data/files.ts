import { type OutputOf, resultOf } from '../../client/http.ts';
import { isSubtitles } from '../../domain/projects/file-names.ts';
import { toastError } from '../ui/toasts.tsx';
import { errorMessage } from './query-client.ts';

export async function upload(
  file: Blob,
  name: string,
  params: Record<string, string> = {},
): Promise<OutputOf<'getAsset'>> {
  const query = new URLSearchParams({ name, ...params });
  return resultOf(await fetch(`/v1/assets?${query}`, { method: 'POST', body: file }));
}

const stemOf = (name: string) => name.replace(/\.[^.]*$/, '');

const MOST_PROBLEMS_SHOWN = 3;

/** A file that fails holds up no other. A toast then names those that failed. */
export async function forEachFile(files: File[], use: (file: File) => Promise<unknown>): Promise<void> {
  const problems: string[] = [];
  for (const file of files) {
    await use(file).catch((error) => {
      const message = errorMessage(error);
      problems.push(message.includes(file.name) ? message : `${file.name}: ${message}`);
    });
  }
  if (problems.length === 0) return;
  const tally = files.length > 1 ? [`${problems.length} of ${files.length} files could not be added.`] : [];
  toastError(new Error([...tally, ...problems.slice(0, MOST_PROBLEMS_SHOWN)].join('\n')));
}

/** Resolves to those that were taken. Subtitles become the transcript of the file with the same name, or of the only one. */
export async function uploadAll(files: File[]) {
  const media = files.filter(({ name }) => !isSubtitles(name));
  const assets = new Map<File | undefined, OutputOf<'getAsset'>>();
  await forEachFile([...media, ...files.filter(({ name }) => isSubtitles(name))], async (file) => {
    if (!isSubtitles(file.name)) return assets.set(file, await upload(file, file.name));
    const spoken = assets.get(
      media.length === 1 ? media[0] : media.find(({ name }) => stemOf(name) === stemOf(file.name)),
    );
    if (!spoken) throw new Error('Open its video or audio in the library, and press Add subtitles.');
    return upload(file, file.name, { transcribes: spoken.id });
  });
  return [...assets.values()];
}

/** The server reads it, with the same decoder as the command line. */
export async function textOf(file: File): Promise<string> {
  const response = await fetch(`/v1/text?${new URLSearchParams({ name: file.name })}`, { method: 'POST', body: file });
  return (await resultOf<{ text: string }>(response)).text;
}

/** A table as the text that `rows` takes. The recipe says which of a workbook's columns stay numbers. */
export async function rowsOf(file: File | undefined, recipe: string, version: number): Promise<string | undefined> {
  if (!file) return undefined;
  const query = new URLSearchParams({ name: file.name, recipe, version: String(version) });
  return (await resultOf<{ rows: string }>(await fetch(`/v1/rows?${query}`, { method: 'POST', body: file }))).rows;
}

export function download({ url, name }: { url: string; name: string }): void {
  Object.assign(document.createElement('a'), { href: url, download: name }).click();
}
