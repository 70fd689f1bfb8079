import { createReadStream, existsSync } from 'node:fs';
import { stat, writeFile } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import type { z } from 'zod';
import {
  extensionOf,
  inputRefusal,
  pathsFor,
  replaceFile,
  requireWritable,
  writeNamed,
} from '../adapters/files/out-file.ts';
import { Refusal } from '../domain/errors.ts';
import { isSubtitles } from '../domain/projects/file-names.ts';
import { isPattern, parsePattern } from '../domain/recipes/naming.ts';
import { TRANSCRIPT_FORMATS, type TranscriptFormat } from '../domain/transcripts/documents.ts';
import { quoted } from '../domain/words.ts';
import { assetView } from '../operations/schemas.ts';
import type { Greenlight, ResultOf } from '../operations/table.ts';
import { readDocuments } from '../operations/workspaces/knowledge.ts';
import type { Connection } from './remote-connection.ts';

async function upload({ post }: Connection, paths: string[], encoding?: string) {
  const assets: z.output<typeof assetView>[] = [];
  for (const path of paths) {
    const file = await stat(path).catch(() => undefined);
    const name = basename(path);
    if (!file?.isFile()) throw new Refusal('bad_input', `${quoted(name)} does not exist, or is not a file.`);
    const transcribes = isSubtitles(name) && assets.at(-1)?.id;
    const query = new URLSearchParams({ name, ...(transcribes && { transcribes }), ...(encoding && { encoding }) });
    const asset = await post(`/v1/assets?${query}`, createReadStream(path), assetView, {
      'content-length': `${file.size}`,
    });
    if (!transcribes) assets.push(asset as z.output<typeof assetView>);
  }
  return assets;
}

async function saveAs({ request }: Connection, url: string, path: string): Promise<void> {
  const { pathname, search } = new URL(url);
  if (extensionOf(pathname) !== extensionOf(path).replace('jpeg', 'jpg'))
    throw new Refusal(
      'bad_input',
      `The server has this picture as .${extensionOf(pathname)}, so name the file that way.`,
    );
  const { ok, status, body } = await request(pathname + search);
  if (!ok || !body) throw new Error(`The download failed with status ${status}.`);
  await replaceFile(path, (temporary) => writeFile(temporary, body));
}

async function download(
  connection: Connection,
  out: string,
  render: (format: never) => Promise<ResultOf<'renderRun'>>,
  requireFree?: (paths: string[]) => Promise<void>,
) {
  await requireFree?.([out]);
  await requireWritable(out);
  const outputs = await render(extensionOf(out) as never);
  const paths = pathsFor(out, outputs);
  if (paths.length > 1) await requireFree?.(paths);
  for (const [index, { path: url }] of outputs.entries()) await saveAs(connection, url, paths[index] as string);
  return outputs.map(({ asset, name }, index) => ({ path: paths[index] as string, asset, name }));
}

/** The operations that read or write this machine's files, done with uploads and downloads. */
export function fileMethods(connection: Connection, server: Greenlight) {
  /** A server knows an upload by its name alone, so a file of that name is taken to be the input. */
  async function requireNotInput(project: string, ...paths: string[]): Promise<void> {
    const { items } = await server.getProject({ project });
    const input = paths.find((path) => existsSync(path) && items.some(({ name }) => name === basename(path)));
    if (input) throw inputRefusal(input);
  }

  return {
    importFiles: ({ paths, encoding }) => upload(connection, paths, encoding),
    async importDocuments({ paths, encoding }) {
      const saved = [];
      for (const document of await readDocuments(paths, encoding)) saved.push(await server.putDocument(document));
      return saved;
    },
    async exportRun({ out, ...input }) {
      if (isPattern(out)) {
        const { root, names } = parsePattern(out);
        return writeNamed(root, await server.renderRows({ ...input, names }), (file, path) =>
          saveAs(connection, file.path, path),
        );
      }
      const { project } = await server.getRun(input);
      return download(
        connection,
        out,
        (format) => server.renderRun({ ...input, format }),
        (paths) => requireNotInput(project, ...paths),
      );
    },
    async exportProject({ out, ...input }) {
      return download(
        connection,
        out,
        (format) => server.renderProject({ ...input, format }),
        (paths) => requireNotInput(input.project, ...paths),
      );
    },
    async exportTranscript({ out, ...input }) {
      await requireWritable(out, [], TRANSCRIPT_FORMATS);
      await requireNotInput(input.project, out);
      const { content } = await server.formatTranscript({ ...input, format: extensionOf(out) as TranscriptFormat });
      await replaceFile(out, (temporary) => writeFile(temporary, content));
      return { path: resolve(out) };
    },
    saveReply: ({ asset, out }) =>
      download(connection, out, async () => [{ ...(await server.getAsset({ asset })), asset }]),
  } satisfies Partial<Greenlight>;
}
