// Recordings drawn from a seed. Each is made of parts, and each part has a flash and a beep at one moment, beside a colour patch.
import { readFile, writeFile } from 'node:fs/promises';
import { seeded } from '../support/seeded.ts';

export const PART_SECONDS = 2;
export const FLASH_AT = 1;
export const PATCH = [200, 80, 60];

const VIDEO = {
  h264: '-c:v libx264 -preset ultrafast -crf 10 -bf 0',
  'h264 with B-frames': '-c:v libx264 -preset veryfast -crf 10 -bf 3',
  'h264 10-bit': '-c:v libx264 -preset ultrafast -crf 10',
  hevc: '-c:v libx265 -preset ultrafast -crf 10 -x265-params log-level=error:pools=none',
  vp8: '-c:v libvpx -deadline realtime -b:v 1M -qmax 6',
  vp9: '-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -crf 8 -b:v 0',
  mpeg2: '-c:v mpeg2video -q:v 2 -bf 2',
  mpeg4: '-c:v mpeg4 -q:v 2',
  prores: '-c:v prores',
  ffv1: '-c:v ffv1',
};
const PIXELS = { 'h264 10-bit': 'yuv420p10le', prores: 'yuv422p10le' };
/** Their streams hold no colour tags, or only some. */
const UNTAGGED = ['vp8', 'mpeg4'];
const H264 = ['h264', 'h264 with B-frames'];

const CONTAINERS = {
  mp4: {
    video: [...H264, 'hevc', 'vp9', 'h264 10-bit'],
    audio: ['aac', 'ac3', 'libmp3lame'],
    clocks: ['late', 'jumps'],
  },
  'fragmented.mp4': {
    video: ['h264'],
    audio: ['aac'],
    clocks: ['cut off'],
    args: '-movflags frag_keyframe+delay_moov',
  },
  mov: { video: [...H264, 'prores'], audio: ['aac', 'pcm_s16le', 'alac'], clocks: ['late'] },
  mkv: {
    video: [...H264, 'hevc', 'ffv1', 'mpeg2'],
    audio: ['aac', 'flac', 'ac3', 'libopus'],
    clocks: ['late', 'jumps', 'cut off'],
  },
  webm: { video: ['vp8', 'vp9'], audio: ['libopus', 'libvorbis'], clocks: ['late', 'jumps', 'cut off'] },
  ts: {
    video: [...H264, 'hevc', 'mpeg2'],
    audio: ['aac', 'ac3', 'mp2'],
    clocks: ['late', 'jumps', 'restarts', 'wraps', 'cut off'],
  },
  m2ts: { video: H264, audio: ['ac3', 'pcm_bluray'], clocks: ['restarts', 'jumps', 'cut off'] },
  vob: {
    video: ['mpeg2'],
    audio: ['mp2', 'ac3'],
    clocks: ['late', 'restarts', 'jumps', 'cut off'],
    // Each frame is padded to over a pack, as on a disc. When dozens share a pack, ffmpeg gets their times wrong.
    args: '-b:v 2M -minrate 2M -maxrate 2M -bufsize 200k',
  },
  flv: { video: H264, audio: ['aac'], clocks: ['late', 'jumps', 'cut off'] },
  avi: { video: ['mpeg4', 'h264'], audio: ['pcm_s16le'], clocks: ['cut off'] },
};

/** The patch in wider primaries, worked out by hand from their chromaticities with the sRGB curve. */
const COLOURS = {
  bt709: { matrix: 'bt709', tags: ['bt709', 'bt709', 'bt709'] },
  bt601: { matrix: 'bt601', tags: ['smpte170m', 'smpte170m', 'smpte170m'] },
  'full range': { matrix: 'bt709', tags: ['bt709', 'bt709', 'bt709'], range: 'pc' },
  bt2020: { matrix: 'bt2020', tags: ['bt2020nc', 'bt2020', 'bt2020-10'], rgb: [168, 95, 68] },
  p3: { matrix: 'bt709', tags: ['bt709', 'smpte432', 'iec61966-2-1'], rgb: [186, 88, 67] },
  untagged: { matrix: 'bt601' },
};
const RATES = ['24000/1001', '24', '25', '30000/1001', '30', '50', '60'];
/** Where in each layout the beep is. */
const LAYOUTS = { mono: 'B', stereo: 'B|B', 'right only': '0|B', '5.1': '0|0|B|0|0|0' };
const STEREO_AT_MOST = ['libmp3lame', 'mp2'];
const WRAP_SECONDS = 2 ** 33 / 90_000;

export function drawRecording(seed) {
  const random = seeded(`recording ${seed}`);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const container = pick(Object.keys(CONTAINERS));
  const { video: videos, audio: audios, clocks } = CONTAINERS[container];
  const [video, audio] = [pick(videos), pick(audios)];
  const colours = Object.keys(COLOURS).filter((name) => name !== 'full range' || !/mpeg2|prores/.test(video));
  return {
    container,
    video,
    audio,
    clock: pick(['steady', ...clocks, ...clocks]),
    rate: pick(RATES),
    colour: UNTAGGED.includes(video) ? 'untagged' : pick(colours),
    layout: pick(Object.keys(LAYOUTS).filter((name) => name !== '5.1' || !STEREO_AT_MOST.includes(audio))),
    sampleRate: /opus|bluray/.test(audio) ? 48_000 : pick([44_100, 48_000]),
  };
}

/** The arguments that encode some seconds of a recording. */
function encoding(recording, seconds) {
  const { matrix, tags, range = 'tv', rgb = PATCH } = COLOURS[recording.colour];
  const isFlash = `between(mod(t,${PART_SECONDS}),${FLASH_AT - 0.001},${FLASH_AT + 0.2})`;
  const patch = `color=0x${Buffer.from(rgb).toString('hex')}:s=96x64:r=${recording.rate}:d=${seconds},format=rgb24`;
  const flash = `drawbox=0:0:48:64:black:fill,drawbox=0:0:48:64:white:fill:enable='${isFlash}'`;
  const names = ['colorspace', 'color_primaries', 'color_trc'];
  const params = names.map((name, at) => `${name}=${tags?.[at] ?? 'unknown'}`).join(':');
  const convert = `scale=out_color_matrix=${matrix}:out_range=${range}:flags=accurate_rnd,format=${PIXELS[recording.video] ?? 'yuv420p'}`;
  const beep = LAYOUTS[recording.layout].replaceAll('B', `0.4*sin(2*PI*1000*t)*${isFlash}`);
  return [
    ...[
      '-f',
      'lavfi',
      '-i',
      `${patch},${flash}`,
      '-f',
      'lavfi',
      '-i',
      `aevalsrc='${beep}':s=${recording.sampleRate}:d=${seconds}`,
    ],
    ...[
      '-vf',
      `${convert},setparams=${params}`,
      ...VIDEO[recording.video].split(' '),
      '-g',
      '12',
      '-c:a',
      recording.audio,
    ],
    // ffmpeg 9 takes the tags from the frames, and 5.1 from the options.
    ...(tags ? [...names.flatMap((name, at) => [`-${name}`, tags[at]]), '-color_range', range] : []),
    ...(CONTAINERS[recording.container].args?.split(' ') ?? []),
  ];
}

/** Writes a recording of two parts, with its clock's fault between them. Resolves to its path. */
export async function makeRecording(kit, name, recording) {
  const { container, clock } = recording;
  const make = (part, seconds, more = []) =>
    kit.make(`${name}${part}.${container}`, [...encoding(recording, seconds), ...more]);
  const offset = (seconds) => ['-output_ts_offset', String(seconds)];
  const whole = 2 * PART_SECONDS;
  if (clock === 'steady') return make('', whole);
  if (clock === 'late') return make('', whole, offset(3600));
  if (clock === 'wraps') return make('', whole, offset(WRAP_SECONDS - PART_SECONDS - 1.4));
  const path = kit.pathOf(`${name}.${container}`);
  if (clock === 'cut off') {
    const bytes = await readFile(await make('-whole', whole + 1));
    await writeFile(path, bytes.subarray(0, Math.floor(bytes.length * 0.93) | 1));
  } else if (/ts|vob/.test(container)) {
    const parts = [
      await make('-a', PART_SECONDS, offset(500)),
      await make('-b', PART_SECONDS, offset(clock === 'jumps' ? 4000 : 0)),
    ];
    await writeFile(path, Buffer.concat(await Promise.all(parts.map((part) => readFile(part)))));
  } else {
    const later = (time) => `${time}+if(gte(${time}*TB,${PART_SECONDS - 0.3}),300/TB,0)`;
    const jump = `setts=pts='${later('PTS')}':dts='${later('DTS')}'`.replaceAll(',', '\\,');
    await kit.make(`${name}.${container}`, ['-i', await make('-whole', whole), '-c', 'copy', '-bsf', jump]);
  }
  return path;
}
