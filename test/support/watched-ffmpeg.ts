import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';

/**
 * An ffmpeg at `path` that notes each segment which it starts to encode, and waits to encode it while `PATH.hold` exists.
 * With `build`, it passes for another build.
 */
export function watchedFfmpeg(programs, path, build = '') {
  const script = `#!/bin/sh
case "$*" in *-version) printf '${build}';; esac
if [ -f graph ]; then
  pwd >> "$0.log"
  while [ -f "$0.hold" ]; do sleep 0.1; done
fi
exec '${programs.ffmpeg}' "$@"
`;
  writeFileSync(path, script, { mode: 0o755 });
  const log = `${path}.log`;
  return {
    programs: { ...programs, ffmpeg: path },
    hold: `${path}.hold`,
    /** The names of the segments, in order. */
    encoded: () =>
      (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []).map((folder) => basename(folder, '.work')),
  };
}
