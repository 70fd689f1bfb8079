import { type OutputOf, resultOf } from '../../client/http.ts';

export async function upload(
  file: Blob,
  name: string,
  params: Record<string, string> = {},
): Promise<OutputOf<'getAsset'>> {
  const query = new URLSearchParams({ name, ...params });
  return resultOf(await fetch(`/v1/assets?${query}`, { method: 'POST', body: file }));
}

const isSubtitles = ({ name }: File) => /\.(srt|vtt|ass|ssa)$/i.test(name);
const stemOf = (name: string) => name.replace(/\.[^.]*$/, '');

/** Subtitles become the transcript of the file with the same name, or of the only one. */
export async function uploadAll(files: File[]) {
  const media = files.filter((file) => !isSubtitles(file));
  const pairs = files.filter(isSubtitles).map((subtitles) => {
    const mediaIndex = media.length === 1 ? 0 : media.findIndex(({ name }) => stemOf(name) === stemOf(subtitles.name));
    if (mediaIndex < 0)
      throw new Error(`Choose ${subtitles.name} together with the video or audio that it transcribes.`);
    return { subtitles, mediaIndex };
  });
  const assets = [];
  for (const file of media) assets.push(await upload(file, file.name));
  for (const { subtitles, mediaIndex } of pairs)
    await upload(subtitles, subtitles.name, { transcribes: assets[mediaIndex]?.id ?? '' });
  return assets;
}

/** The server reads it, with the same decoder as the command line. */
export async function textOf(file: File): Promise<string> {
  const response = await fetch(`/v1/text?${new URLSearchParams({ name: file.name })}`, { method: 'POST', body: file });
  return (await resultOf<{ text: string }>(response)).text;
}

export function download({ url, name }: { url: string; name: string }): void {
  Object.assign(document.createElement('a'), { href: url, download: name }).click();
}
