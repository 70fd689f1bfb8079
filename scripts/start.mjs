// `npm start -- ARGS` is `greenlight ARGS`. The CLI runs in this process, so its exit status and Ctrl-C are its own.
import './prepare.mjs';

// npm moves to the package's folder, but the paths that a user types are relative to where they stand.
if (process.env.npm_lifecycle_event === 'start' && process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);
if (process.argv.length === 2) process.argv.push('up');

await import('../dist/cli.js');
