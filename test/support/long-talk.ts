import { writeFile } from 'node:fs/promises';

/** Silence, and subtitles of 150 words a minute for it. Sentence `n` ends in the word `end<n>`. */
export async function makeLongTalk(kit, minutes = 180): Promise<string[]> {
  const stamp = (cue) => new Date(cue * 4800).toISOString().slice(11, 23);
  const cues = Array.from({ length: minutes * 12.5 }, (_, cue) => {
    return `${stamp(cue)} --> ${stamp(cue + 1)}\nPeople often ask me why the bread tastes so different in end${cue}.\n`;
  });
  await writeFile(kit.pathOf('long.vtt'), ['WEBVTT\n', ...cues].join('\n'));
  const silence = ['-f', 'lavfi', '-i', `anullsrc=r=1000:cl=mono:d=${minutes * 60}`, '-frame_size', '32768'];
  return [await kit.make('long.flac', silence), kit.pathOf('long.vtt')];
}
