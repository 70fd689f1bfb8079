const SETTING = /^(GREENLIGHT|TEMPORAL|OPENAI|FAL)_/;
const PROGRAM = /^GREENLIGHT_(CACHE|FFMPEG|FLITE|TEMPORAL|POSTGRES)$/;

/** A developer's keys and servers must never be reached by a test, or by anything that it starts. */
export function forgetUserSettings() {
  for (const name of Object.keys(process.env)) {
    if (SETTING.test(name) && !PROGRAM.test(name)) delete process.env[name];
  }
}
