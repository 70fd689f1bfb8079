import pLimit from 'p-limit';
import { formatCalled } from '../../adapters/files/out-file.ts';
import { Refusal } from '../../domain/errors.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { requireNameable } from '../../domain/recipes/batch.ts';
import { hashOfFile, type ManifestEntry, manifestName, manifestText } from '../../domain/recipes/delivery.ts';
import { fileNames, foldName, formatOf, nameRows, type RowFile, rowFile } from '../../domain/recipes/naming.ts';
import type { SlotValues } from '../../domain/recipes/recipe.ts';
import { hasEnded } from '../../domain/runs/run.ts';
import { quoted } from '../../domain/words.ts';
import { assetsEverIn } from '../../store/projects/projects.ts';
import { cellsOfRows } from '../../store/recipes/deliveries.ts';
import { type RowResult, rowResults } from '../../store/recipes/recipes.ts';
import { type Deliverable, resultsIn } from '../../store/runs/deliverables.ts';
import { getRun, type Run } from '../../store/runs/runs.ts';
import type { Caller } from '../operation.ts';

const ROWS_AT_ONCE = 4;

type ResultRow = Pick<RowResult, 'label' | 'slots' | 'status' | 'run' | 'problem'> & { key: string; cells: SlotValues };

/** A batch's rows, or any other run as its one row. */
async function rowsOf({ db }: Caller, run: Run): Promise<ResultRow[]> {
  const [rows, cells] = await Promise.all([rowResults(db, run.id), cellsOfRows(db, run.chain)]);
  if (rows.length && hasEnded(run.status))
    return rows.map((row) => ({ ...row, key: `${row.step} ${row.number}`, cells: cells.get(row.number) ?? row.slots }));
  if (run.status !== 'completed')
    throw new Refusal('refused', `The run is ${run.status}, so it has no result to write.`);
  return [
    {
      key: '',
      label: run.inputs.recipe ?? run.id,
      cells: {},
      slots: {},
      status: run.status,
      run: run.id,
      problem: null,
    },
  ];
}

/** The files of each row that is made, named by a pattern such as `{id}-{shape}.mp4`, with a batch's manifest, and the assets that went into them. */
export async function namedResults(
  caller: Caller,
  run: Run,
  pattern: string,
  render: (what: Deliverable) => Promise<Asset>,
) {
  const rows = await rowsOf(caller, run);
  requireNameable(
    pattern,
    rows.flatMap(({ cells }) => Object.keys(cells)),
  );
  const names = nameRows(pattern, rows);
  const made = await pLimit(ROWS_AT_ONCE).map(rows, async (row, index) => {
    if (row.status !== 'completed' || !row.run) return [];
    const ready: (RowFile & { asset: Asset })[] = [];
    for (const what of await resultsIn(caller.db, await getRun(caller.db, row.run), formatCalled(formatOf(pattern)))) {
      const asset = await render(what);
      ready.push({ asset, ...rowFile(what, asset) });
    }
    const own = fileNames(names[index] as string, ready);
    return ready.map((file, place) => ({ ...file, name: own[place] as string }));
  });

  const [files, seen] = [made.flat(), new Set<string>()];
  const twice = files.find(({ name }) => seen.size === seen.add(foldName(name)).size);
  if (twice)
    throw new Refusal('bad_input', `Two rows would have a file called ${quoted(twice.name)}. Name them another way.`);
  const entries = rows.map(({ label, status, run: madeBy, problem }, index): ManifestEntry => {
    const own = (made[index] ?? []).map(({ name, shape, asset }) => ({ name, shape, sha256: hashOfFile(asset.file) }));
    return { id: label, status: own.length ? 'delivered' : status, run: madeBy, problem, files: own };
  });
  const recipe = rows[0]?.key && (run.inputs.recipe ?? run.inputs.delivery?.recipe ?? 'batch');
  const values = rows.flatMap(({ slots }) => Object.values(slots).map(String));
  const inputs = [...values, ...run.inputs.refs, ...(await assetsEverIn(caller.db, run.project))];
  return {
    files,
    inputs,
    manifest: recipe ? { name: manifestName(recipe), text: manifestText({ recipe, run: run.id }, entries) } : null,
  };
}
