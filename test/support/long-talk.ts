import { writeFile } from 'node:fs/promises';

/** Three silent hours, and subtitles of 27,000 words for them. Sentence `n` ends in the word `end<n>`. */
export async function makeLongTalk(kit): Promise<string[]> {
  const stamp = (cue) => new Date(cue * 4800).toISOString().slice(11, 23);
  const cues = Array.from({ length: 2250 }, (_, cue) => {
    return `${stamp(cue)} --> ${stamp(cue + 1)}\nPeople often ask me why the bread tastes so different in end${cue}.\n`;
  });
  await writeFile(kit.pathOf('long.vtt'), ['WEBVTT\n', ...cues].join('\n'));
  const silence = ['-f', 'lavfi', '-i', 'anullsrc=r=1000:cl=mono:d=10800', '-frame_size', '32768'];
  return [await kit.make('long.flac', silence), kit.pathOf('long.vtt')];
}
