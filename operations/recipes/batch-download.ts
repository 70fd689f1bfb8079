import { csvText } from '../../adapters/files/csv.ts';
import { extensionOf } from '../../adapters/files/out-file.ts';
import { Refusal } from '../../domain/errors.ts';
import { fileNames, nameRows, rowFile } from '../../domain/recipes/naming.ts';
import { type RowResult, shownRowResults } from '../../store/recipes/recipes.ts';
import { resultsIn } from '../../store/runs/deliverables.ts';
import { getRun } from '../../store/runs/runs.ts';
import type { Caller } from '../operation.ts';
import { assetOf } from '../projects/library.ts';
import { renderOnWorker } from '../projects/renders.ts';
import { ownRun } from '../runs/view.ts';

export async function rowsOfBatch(caller: Caller, run: string): Promise<RowResult[]> {
  const rows = await shownRowResults(caller.db, (await ownRun(caller, run)).id);
  if (rows.length === 0) throw new Refusal('not_found', 'The run has no rows.');
  return rows;
}

/** A line for each row, with a column for each slot. `files` names each row's files, in the same order. */
export function resultsCsv(rows: RowResult[], files = rows.map((row) => row.files.map(({ name }) => name))): string {
  const lines = rows.map(({ label, status, spent, problem, run, project, slots }, index) => ({
    row: label,
    status,
    spent,
    problem,
    files: files[index]?.join('\n'),
    run,
    project,
    ...Object.fromEntries(Object.entries(slots).map(([name, value]) => [`slot ${name}`, value])),
  }));
  return csvText(lines, { columns: [...new Set(lines.flatMap(Object.keys))] });
}

/** A row's results in the format that its recipe last rendered. A timeline that it never rendered is rendered now. */
async function assetsOfRow(caller: Caller, id: string) {
  const run = await getRun(caller.db, id);
  const formats = run.plans[0]?.steps.flatMap(({ effect }) => (effect.kind === 'render' ? effect.format : []));
  const format = formats?.find((each) => each === 'mp4') ?? formats?.at(-1) ?? 'mp4';
  const assets = [];
  for (const what of await resultsIn(caller.db, run, format)) {
    const asset = await assetOf(caller, what.asset ?? (await renderOnWorker(caller, what, format)));
    assets.push({ file: asset.file, ...rowFile(what, asset) });
  }
  return assets;
}

type RowFiles = { row: RowResult; files: { name: string; file: string }[] };

/** Each row in turn, with its stored files and their names. One whose files cannot be had says why, and loses no other. */
export async function* filesOfRows(caller: Caller, rows: RowResult[]): AsyncGenerator<RowFiles> {
  const named = rows.map(({ step, number, label }) => ({ key: `${step} ${number}`, label, cells: {} }));
  const names = nameRows('{id}.any', named);
  for (const [index, row] of rows.entries()) {
    if (row.files.length || row.status !== 'completed' || !row.run) {
      yield { row, files: row.files };
      continue;
    }
    try {
      const assets = await assetsOfRow(caller, row.run);
      const own = fileNames(names[index] as string, assets);
      yield {
        row,
        files: assets.map(({ file }, place) => ({ file, name: `${own[place]}`.replace(/any$/, extensionOf(file)) })),
      };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      yield { row: { ...row, problem: error.message }, files: [] };
    }
  }
}
