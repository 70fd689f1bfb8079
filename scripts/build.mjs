import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';
import { rolldown } from 'rolldown';
import { vendor } from './vendor.mjs';

const DAY_MS = 24 * 3600 * 1000;
const SHEBANG = '#!/usr/bin/env node\n';
/** What an install has. Any other package is built in: the code that is used is far smaller than the package. */
const { dependencies } = JSON.parse(await readFile('package.json', 'utf8'));

async function bundle(options) {
  const { outputFiles } = await build({
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'esm',
    outdir: 'dist',
    write: false,
    logLevel: 'error',
    ...options,
  });
  return outputFiles.map(({ path, text }) => [basename(path), text]);
}

/** esbuild keeps all of a namespace that is imported by name, and zod's holds its messages in every language. */
const shakeZod = {
  name: 'shake-zod',
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8')).replace(/^import \{ z \} from 'zod'/m, "import * as z from 'zod'"),
      loader: 'ts',
    })),
};

/** Node 20 has no navigator, and without one pg loads all of fetch to find out where it is running. */
const NAVIGATOR = 'globalThis.navigator??={userAgent:"Node.js"};';
/** esbuild gives the CommonJS packages in a bundle no `require`. */
const PRELUDE = `import{createRequire as $require}from"node:module";const require=$require(import.meta.url);${NAVIGATOR}`;

/** Temporal's protobuf schemas are one huge object literal, which V8 reads several times faster as JSON. */
const schemasAsJson = {
  name: 'schemas-as-json',
  transform: {
    filter: { id: /@temporalio\/proto\/protos\/json-module\.js$/ },
    handler: (code) =>
      code.replace(
        /(?<=\.addJSON\()\{.*\}(?=\);)/s,
        (literal) => `JSON.parse(${JSON.stringify(JSON.stringify(JSON.parse(literal)))})`,
      ),
  },
};

/** A command calls one or two operations, and building the schemas of all the others would be a quarter of its time. */
const operationsApart = {
  name: 'operations-apart',
  load: {
    filter: { id: /client[/\\]cli[/\\]load-operation\.ts$/ },
    async handler() {
      const loaders = [];
      for (const [, file] of (await readFile('operations/index.ts', 'utf8')).matchAll(/^export \* from '(.+)'/gm)) {
        const path = resolve('operations', file);
        for (const [, name] of (await readFile(path, 'utf8')).matchAll(/^export const (\w+)/gm))
          loaders.push(`${name}: () => import(${JSON.stringify(path)})`);
      }
      return `const files = { ${loaders} }; export const loadOperation = async (name) => (await files[name]())[name];`;
    },
  },
};

/**
 * Loading a few files in place of hundreds is most of a command's speed. All that every command needs is one chunk,
 * all that reading a run needs is a second, and any other `import()` gets its own. esbuild would make dozens of the two.
 */
async function cli() {
  const entry = resolve('client/cli/main.ts');
  const bundler = await rolldown({
    input: { cli: entry },
    plugins: [schemasAsJson, operationsApart],
    platform: 'node',
    transform: { target: 'node20' },
    // Some of these read files that lie beside their code, and AWS's would be dozens of chunks that few need.
    external: [
      /^@aws-sdk\//,
      '@takumi-rs/core',
      'sharp',
      'heic-decode',
      'fontkit',
      '@temporalio/worker',
      '@temporalio/testing',
      'node-pg-migrate',
      'pg-native',
    ],
    onLog(_level, { code, message }) {
      if (code === 'UNRESOLVED_IMPORT') throw new Error(message);
    },
  });
  const { output } = await bundler.generate({
    chunkFileNames: 'chunk-[hash].js',
    codeSplitting: {
      groups: [
        // The entry awaits the command, so a chunk that imported it would wait for ever.
        { name: 'start', tags: ['$initial'], test: (id) => id !== entry },
        { name: 'connected', test: (id) => id === resolve('client/cli/connect.ts') },
      ],
    },
    // Some libraries tell classes apart by name.
    minify: { mangle: { keepNames: true }, compress: { keepNames: { class: true, function: true } } },
    comments: { annotation: false, jsdoc: false },
    banner: NAVIGATOR,
  });
  return output.map(({ fileName, code }) => [fileName, fileName === 'cli.js' ? SHEBANG + code : code]);
}

const sdk = () =>
  bundle({
    entryPoints: {
      sdk: 'client/sdk.ts',
      'worker-library': 'worker/library.ts',
      conformance: 'worker/conformance/index.ts',
      'kit-activities': 'client/kit/activities.ts',
    },
    splitting: true,
    chunkNames: 'chunk-[hash]',
    external: Object.keys(dependencies),
  });

/** Packages of hundreds of modules, which take a third of a process's start to find and read one by one. */
const INLINED = ['zod', 'execa', 'file-type', 'hono'];

/** One file each, so that a rebuild cannot take anything from under a running worker or API. */
const worker = () =>
  bundle({
    entryPoints: {
      worker: 'worker/main.ts',
      api: 'server/http/main.ts',
      supervisor: 'stack/supervisor.ts',
      revive: 'stack/revive.ts',
    },
    plugins: [shakeZod],
    external: Object.keys(dependencies).filter((name) => !INLINED.includes(name)),
    banner: { js: PRELUDE },
  });

/** A thread takes a few functions from files that import much else, and waits for whatever it loads. */
const dropUnusedImports = {
  name: 'drop-unused-imports',
  setup({ onResolve }) {
    onResolve({ filter: /^(@temporalio\/|(execa|undici|fontkit|pg-native|sharp|@takumi-rs\/core)$)/ }, () => ({
      external: true,
      sideEffects: false,
    }));
    onResolve({ filter: /^\..*\.ts$/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, path),
      sideEffects: false,
    }));
  },
};

/** package.json maps `#threads` to these. */
const threads = () =>
  bundle({
    entryPoints: {
      'planning-thread': 'activities/planning/thread.ts',
      'watchdog-thread': 'activities/watchdog/thread.ts',
      'operations-thread': 'operations/thread.ts',
    },
    plugins: [shakeZod, dropUnusedImports],
    banner: { js: PRELUDE },
  });

/** The workflows and the kit as modules, for teams that bundle them with their own workflows. */
const workflowLibrary = () =>
  bundle({
    entryPoints: { 'workflow-library': 'workflows/index.ts', kit: 'workflows/kit/index.ts' },
    packages: 'external',
  });

/** What Temporal's SDK loads by its path. */
const converters = () =>
  bundle({
    entryPoints: {
      'payload-converter': 'workflows/payload-converter.ts',
      'failure-converter': 'worker/failure-converter.ts',
      'workflow-failure-converter': 'workflows/failure-converter.ts',
      'trace-interceptors': 'workflows/trace-interceptors.ts',
    },
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    packages: 'external',
  });

async function webConsole() {
  const { outputFiles } = await build({
    entryPoints: {
      index: 'console/index.html',
      'assets/icon': 'console/icon.svg',
      'assets/console': 'console/main.tsx',
    },
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome123', 'firefox128', 'safari17.5'],
    loader: { '.html': 'copy', '.svg': 'copy', '.woff2': 'file' },
    assetNames: 'assets/[name]',
    outdir: 'dist/console',
    write: false,
    logLevel: 'error',
  });
  return [
    ...outputFiles.map(({ path, contents }) => [relative('dist', path), contents]),
    ['console/assets/inter-licence.txt', await readFile('node_modules/@fontsource-variable/inter/LICENSE')],
  ];
}

async function workflows() {
  const { code } = await bundleWorkflowCode({
    workflowsPath: resolve('workflows/index.ts'),
    // Loaded once, and not again for each run. They keep no state outside their functions.
    preloadModules: ['index', 'failure-converter', 'trace-interceptors'].map((name) => resolve(`workflows/${name}.ts`)),
    payloadConverterPath: resolve('workflows/payload-converter.ts'),
    failureConverterPath: resolve('workflows/failure-converter.ts'),
    workflowInterceptorModules: [resolve('workflows/trace-interceptors.ts')],
    logger: new DefaultLogger('ERROR'),
  });
  return [['workflows.js', code]];
}

/** Changes when a running worker, the API or the schema is out of date, and not for a change to the CLI alone. */
async function buildId(files) {
  const hash = createHash('sha256').update(await readFile('package.json'));
  for (const name of [
    'worker.js',
    'api.js',
    'supervisor.js',
    'watchdog-thread.js',
    'workflows.js',
    'payload-converter.cjs',
  ])
    hash.update(files.get(name));
  for (const name of (await readdir('store/migrations')).sort()) hash.update(name);
  return hash.digest('hex').slice(0, 16);
}

async function publish(files) {
  // Chunks go first, and each file is replaced whole, so a command that starts meanwhile finds all that it imports.
  const isChunk = (name) => name.startsWith('chunk-');
  for (const [name, text] of [...files].sort(([a], [b]) => isChunk(b) - isChunk(a))) {
    await mkdir(dirname(join('dist', name)), { recursive: true });
    await writeFile(join('dist', `${name}.new`), text, { mode: name === 'cli.js' ? 0o755 : 0o644 });
    await rename(join('dist', `${name}.new`), join('dist', name));
  }
  // A command that is following a run may yet load a chunk of the build that it started with.
  for (const name of (await readdir('dist')).filter(isChunk)) {
    if (Date.now() - (await stat(join('dist', name))).mtimeMs > DAY_MS) await rm(join('dist', name));
  }
}

try {
  const parts = [vendor, cli, sdk, worker, threads, workflowLibrary, converters, workflows, webConsole];
  const files = new Map((await Promise.all(parts.map((part) => part()))).flat());
  await publish(files.set('build-id', await buildId(files)));
} catch (error) {
  // esbuild has printed its own errors.
  if (!error.errors) console.error(error);
  process.exitCode = 1;
}
