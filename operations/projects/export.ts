import { constants, copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import {
  extensionOf,
  formatCalled,
  inputRefusal,
  OUT_FORMATS,
  pathsFor,
  replaceFile,
  requireFormat,
  trueLocation,
  writeNamed,
} from '../../adapters/files/out-file.ts';
import { Refusal, refuse } from '../../domain/errors.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { isBucketUrl, isPattern, parsePattern } from '../../domain/recipes/naming.ts';
import { isPictureFormat } from '../../domain/render/formats.ts';
import { filmsOf } from '../../store/films/films.ts';
import { sourceAmong } from '../../store/projects/assets.ts';
import { assetsEverIn } from '../../store/projects/projects.ts';
import { type Deliverable, resultsIn } from '../../store/runs/deliverables.ts';
import { stopOf } from '../films/films.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { namedResults } from '../recipes/named-results.ts';
import { ownRun } from '../runs/view.ts';
import { aboutRun, runView } from '../schemas.ts';
import { assetOf, writableLocation } from './library.ts';
import { aboutProject, findProject, revisionNumber } from './projects.ts';
import { renderOnWorker } from './renders.ts';

const written = z.array(
  runView.shape.outputs.element.extend({
    suffix: z.string().optional().describe("For a film's other files: how the name ends, such as -9x16.mp4"),
  }),
);
const outPath = z.string().min(1);

async function render(caller: Caller, what: Deliverable, extension: string, playback?: true): Promise<Asset> {
  const format =
    formatCalled(what.suffix?.split('.').at(-1) ?? extension) ?? refuse(`Nothing can be saved as .${extension}.`);
  const ready = what.asset ? await assetOf(caller, what.asset) : undefined;
  if (ready && (extensionOf(ready.file) === format || (ready.kind === 'image' && isPictureFormat(format))))
    return ready;
  return assetOf(caller, await renderOnWorker(caller, what, format, playback));
}

async function saveAs({ storage }: Caller, asset: Asset, path: string): Promise<void> {
  const stored = await storage.pathOf(asset.file);
  await replaceFile(path, async (temporary) => {
    if (extensionOf(stored) === formatCalled(extensionOf(path)))
      return copyFile(stored, temporary, constants.COPYFILE_FICLONE);
    const { openPicture } = await import('../../adapters/pictures/open.ts');
    const picture = await openPicture(stored);
    const isPng = formatCalled(extensionOf(path)) === 'png';
    await (isPng ? picture.png() : picture.flatten({ background: 'white' }).jpeg({ quality: 95 })).toFile(temporary);
  });
}

async function rowFiles(caller: Caller, id: string, names: string) {
  requireFormat(names);
  return namedResults(caller, await ownRun(caller, id), names, (what) => render(caller, what, extensionOf(names)));
}

async function writeRows(caller: Caller, run: string, out: string) {
  const { root, names } = parsePattern(out);
  if (isBucketUrl(root)) refuse('Only a batch or a schedule delivers to a bucket, and is told so when it is made.');
  const { inputs, ...named } = await rowFiles(caller, run, names);
  const folder = await trueLocation(root);
  const input = await sourceAmong(
    caller.db,
    inputs,
    named.files.map(({ name }) => join(folder, name)),
  );
  if (input) throw inputRefusal(input);
  const files = await writeNamed(root, named, ({ asset }, path) => saveAs(caller, asset, path));
  return files.map(({ path, asset, name }) => ({ path, asset: asset.id, name }));
}

async function writeOut(caller: Caller, results: Deliverable[], out: string, inputs: string[]) {
  const format = extensionOf(out);
  const paths = pathsFor(out, results);
  for (const path of paths) await writableLocation(caller, path, inputs);
  const outputs = [];
  for (const [index, what] of results.entries()) {
    const [path, asset] = [paths[index] as string, await render(caller, what, format)];
    await saveAs(caller, asset, path);
    outputs.push({ path, asset: asset.id, name: asset.name });
  }
  return outputs;
}

async function resultsFor(caller: Caller, id: string, format: string) {
  const run = await ownRun(caller, id);
  const wanted = formatCalled(format);
  if (run.status === 'completed') return { run, results: await resultsIn(caller.db, run, wanted) };
  const film = (await filmsOf(caller.db, run.chain)).at(-1);
  const preview = film && (await stopOf(caller, id, film))?.preview;
  if (preview) return { run, results: [{ asset: preview }] };
  throw new Refusal('refused', `The run is ${run.status}, so it has no result to write.`);
}

export const exportRun = defineOperation({
  summary:
    "Write a completed run's result to a file: its film or shorts if it made any, or else its project. A film that has stopped at its first scene gives that.",
  role: 'viewer',
  local: true,
  input: aboutRun.extend({ out: outPath }),
  output: written,
  async handle(input, caller) {
    if (isPattern(input.out)) return writeRows(caller, input.run, input.out);
    const { run, results } = await resultsFor(caller, input.run, extensionOf(input.out));
    return writeOut(caller, results, input.out, [...run.inputs.refs, ...(await assetsEverIn(caller.db, run.project))]);
  },
});

export const exportProject = defineOperation({
  summary: "Render a project to a file. The file's extension picks the format.",
  role: 'viewer',
  local: true,
  input: aboutProject.extend({ out: outPath, revision: revisionNumber.optional() }),
  output: written,
  async handle(input, caller) {
    const { id, revision } = await findProject(caller, input);
    return writeOut(caller, [{ project: id, revision }], input.out, await assetsEverIn(caller.db, id));
  },
});

const format = z.enum(OUT_FORMATS).default('mp4');

async function renderAll(caller: Caller, results: Deliverable[], format: string) {
  const outputs = [];
  for (const what of results) {
    const { id, name, file } = await render(caller, what, format);
    outputs.push({ path: caller.storage.addressOf(file), asset: id, name, suffix: what.suffix });
  }
  return outputs;
}

export const renderRun = defineOperation({
  summary: "Render a completed run's result into the library. A picture keeps the format that it has.",
  role: 'viewer',
  route: 'POST /runs/{run}/render',
  input: aboutRun.extend({ format }),
  output: written,
  handle: async ({ run, format }, caller) => renderAll(caller, (await resultsFor(caller, run, format)).results, format),
});

export const renderRows = defineOperation({
  summary:
    'Render each row of an ended batch that is made, with the name that a pattern such as {id}.mp4 gives its files, and their manifest.',
  role: 'viewer',
  input: aboutRun.extend({ names: z.string().min(1).max(1000) }),
  output: z.object({ files: written, manifest: z.object({ name: z.string(), text: z.string() }).nullable() }),
  async handle({ run, names }, caller) {
    const { files, manifest } = await rowFiles(caller, run, parsePattern(names).names);
    return {
      manifest,
      files: files.map(({ asset, name }) => ({ path: caller.storage.addressOf(asset.file), asset: asset.id, name })),
    };
  },
});

export const renderProject = defineOperation({
  summary: 'Render a project into the library.',
  role: 'viewer',
  route: 'POST /projects/{project}/render',
  input: aboutProject.extend({ format, revision: revisionNumber.optional() }),
  output: written,
  async handle(input, caller) {
    const { id, revision } = await findProject(caller, input);
    return renderAll(caller, [{ project: id, revision }], input.format);
  },
});

export const playProject = defineOperation({
  summary: 'Render a project to be watched. The file stays out of the library, and expires after a few hours.',
  role: 'viewer',
  input: aboutProject.extend({ revision: revisionNumber.optional() }),
  output: z.object({ path: z.string() }),
  async handle(input, caller) {
    const { id, revision } = await findProject(caller, input);
    const { file } = await render(caller, { project: id, revision }, 'mp4', true);
    return { path: caller.storage.addressOf(file) };
  },
});
