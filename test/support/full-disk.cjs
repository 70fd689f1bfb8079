// Preloaded into a command, so that it can make no folder and write no file.
const fs = require('node:fs');

const noSpace = () => Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });

fs.mkdir = (...args) => args.at(-1)(noSpace());
fs.writeFileSync = () => {
  throw noSpace();
};
require('node:module').syncBuiltinESMExports();
