import { Refusal } from '../../domain/errors.ts';
import { hashOf } from '../../domain/hash.ts';
import type { AnalysisRequest, Transcript } from '../../domain/projects/analysis.ts';
import type { Asset, MediaFacts, Origin } from '../../domain/projects/asset.ts';
import type { Range } from '../../domain/time.ts';
import { type Db, json } from '../db.ts';

export interface AssetRow {
  id: string;
  name: string;
  file: string;
  facts: MediaFacts;
  origin: Origin | null;
}

export const toAsset = ({ facts, origin, ...row }: AssetRow): Asset => ({
  ...facts,
  ...row,
  ...(origin && { origin }),
});

/**
 * An `unlisted` asset, such as speech or a playback, stays out of the library and expires. Ids derive from content or
 * from a purchase, so saving an asset again changes nothing, except that an unlisted one is renewed or listed.
 * It also ends one of the file's arrivals: see store/media/arrivals.ts.
 */
export async function saveAsset(db: Db, workspace: string, asset: Asset, unlisted = false): Promise<void> {
  const { id, name, file, origin, ...facts } = asset;
  await db.run`
    with arrived as (
      delete from arrivals where id = (select id from arrivals where file = ${file} order by id limit 1 for update skip locked)
    )
    insert into assets (id, workspace_id, name, file, facts, origin, unlisted)
    values (${id}, ${workspace}, ${name}, ${file}, ${json(facts)}, ${json(origin)}, ${unlisted})
    on conflict (id) do update set unlisted = excluded.unlisted, name = excluded.name, created_at = excluded.created_at
    where assets.unlisted`;
}

/** An export is erased with the project that it was made from. */
export const noteExport = (db: Db, workspace: string, project: string, asset: string) =>
  db.run`select add_references('export', id, ${workspace}, id, ${json([asset])}) from projects where id = ${project}`;

/** Deletes unlisted assets once their signed URLs have run out. One that has been used since joins the library instead. */
export const expireUnlisted = (db: Db) =>
  db.transaction(async (tx) => {
    const { ids } = await tx.one<{ ids: string[] }>`
      select array(select id from assets where unlisted and created_at < now() - interval '3 hours' for update skip locked) as ids`;
    if (ids.length === 0) return;
    await tx.run`
      update assets set unlisted = false
      where id in (select asset_id from asset_uses where asset_id = any(${ids}) and kind <> 'export')`;
    await tx.run`
      with gone as (delete from assets where id = any(${ids}) and unlisted returning id, file, copy_file),
        analysed as (delete from analyses where asset_id in (select id from gone)),
        exported as (delete from asset_references where asset_id in (select id from gone))
      insert into leftovers (kind, name) select distinct 'expired', unnest(array_remove(array[file, copy_file], null)) from gone
      on conflict (kind, name) do update set since = excluded.since`;
  });

async function rowsAmong(db: Db, workspace: string, ids: readonly string[]): Promise<AssetRow[]> {
  if (ids.length === 0) return [];
  return (await db.one<{ rows: AssetRow[] }>`select assets_among(${workspace}, ${json([...new Set(ids)])}) as rows`)
    .rows;
}

const byId = (rows: AssetRow[]) => new Map(rows.map((row) => [row.id, toAsset(row)]));

/** Leaves out any id that is not in the workspace. */
export const findAssets = async (db: Db, workspace: string, ids: readonly string[]): Promise<Map<string, Asset>> =>
  byId(await rowsAmong(db, workspace, ids));

/** In the order asked, for ids that the store itself gave out. */
export const getAssets = async (db: Db, workspace: string, ids: readonly string[]): Promise<Asset[]> =>
  assetsFrom(await rowsAmong(db, workspace, ids), ids);

export const getAsset = async (db: Db, workspace: string, id: string): Promise<Asset> =>
  (await getAssets(db, workspace, [id]))[0] as Asset;

export function assetsFrom(rows: AssetRow[], ids: readonly string[]): Asset[] {
  const found = byId(rows);
  return ids.map((id) => {
    const asset = found.get(id);
    if (!asset) throw new Refusal('not_found', `The library has no asset ${id}.`);
    return asset;
  });
}

/** Each word of `search` must be in a file's name or its prompt. */
export async function listAssets(
  db: Db,
  workspace: string,
  page: { limit: number; before?: string; search?: string },
): Promise<Asset[]> {
  const { limit, before, search = '' } = page;
  const words = search.normalize().split(/\s+/).filter(Boolean);
  const rows = await db.rows<AssetRow>`
    select id, name, file, facts, origin from assets
    where workspace_id = ${workspace} and not unlisted and (${before}::text is null
      or (created_at, id) < (select created_at, id from assets where workspace_id = ${workspace} and id = ${before}))
      and not exists (select from unnest(${words}::text[]) word
        where strpos(lower(normalize(concat(name, ' ', origin->>'prompt'))), lower(word)) = 0)
    order by created_at desc, id desc limit ${limit}`;
  return rows.map(toAsset);
}

/** The assets with the most of these lower-case terms in their name or their prompt, the newest first among equals. */
export async function searchAssets(db: Db, workspace: string, terms: string[], limit: number): Promise<Asset[]> {
  const rows = await db.rows<AssetRow>`
    select id, name, file, facts, origin from assets, lateral (
      select count(*) as hits from unnest(${terms}::text[]) as term
      where strpos(lower(normalize(concat_ws(' ', name, origin->>'prompt'), nfkc)), term) > 0
    ) as found
    where workspace_id = ${workspace} and not unlisted and hits > 0
    order by hits desc, created_at desc, id desc limit ${limit}`;
  return rows.map(toAsset);
}

export async function saveAnalysis(db: Db, { asset, kind }: AnalysisRequest, body: unknown): Promise<void> {
  // Highlights and an alignment are made from the transcript, so a new one outdates them, and its own chunks.
  await db.run`
    with outdated as (
      delete from analyses where asset_id = ${asset} and ${kind} = 'transcript'
        and (kind in ('highlights', 'alignment') or kind like 'chunk %')
        and not exists (select from analyses where asset_id = ${asset} and kind = 'transcript' and body::text = ${json(body)})
    ), joined as (delete from analyses where asset_id = ${asset} and ${kind} = 'faces' and kind like 'faces %')
    insert into analyses (asset_id, kind, body) values (${asset}, ${kind}, ${json(body)})
    on conflict (asset_id, kind) do update set body = excluded.body`;
}

type ChunkOf = 'transcript' | 'faces';

const chunkKind = (of: ChunkOf, { start, end }: Range) => `${of === 'faces' ? 'faces' : 'chunk'} ${start} ${end}`;

/** The words or faces in one chunk of a recording, kept until those of all of it are stored. */
export const saveChunk = (db: Db, asset: string, of: ChunkOf, chunk: Range, body: unknown) => db.run`
  insert into analyses (asset_id, kind, body) values (${asset}, ${chunkKind(of, chunk)}, ${json(body)}) on conflict do nothing`;

export async function findChunk(db: Db, asset: string, of: ChunkOf, chunk: Range): Promise<unknown> {
  const row = await db.first<{ body: unknown }>`
    select body from analyses where asset_id = ${asset} and kind = ${chunkKind(of, chunk)}`;
  return row?.body;
}

export const saveSubtitles = (db: Db, asset: string, transcript: Transcript) =>
  db.transaction(async (tx) => {
    await tx.run`update assets set subtitles_hash = ${hashOf(json(transcript))} where id = ${asset}`;
    await saveAnalysis(tx, { asset, kind: 'transcript' }, transcript);
  });

/** What each asset holds, whatever it is called. An id that the library lacks stands for itself. */
export const contentsOf = (
  db: Db,
  workspace: string,
  ids: string[],
): Promise<{ file: string; subtitles: string | null }[]> => db.rows`
  select coalesce(file, wanted) as file, subtitles_hash as subtitles
  from unnest(${ids}::text[]) with ordinality as given (wanted, place)
  left join assets on id = wanted and workspace_id = ${workspace} order by place`;

export const findAnalyses = (
  db: Db,
  requests: AnalysisRequest[],
): Promise<(AnalysisRequest & { body: unknown })[]> => db.rows`
  select asset_id as asset, kind, body from analyses
  join unnest(${requests.map(({ asset }) => asset)}::text[], ${requests.map(({ kind }) => kind)}::text[]) wanted (asset_id, kind)
  using (asset_id, kind)`;

export const hasTranscript = async (db: Db, ids: string[]): Promise<boolean> =>
  Boolean(await db.first`select from analyses where asset_id = any(${ids}) and kind = 'transcript' limit 1`);

/** Only the path's hash is kept, since a path may hold a secret. */
export function noteSource(db: Db, id: string, path: string) {
  const hash = hashOf(path);
  return db.run`update assets set sources = sources || ${hash}::text where id = ${id} and not ${hash} = any(sources)`;
}

/** The first of these paths that one of these assets was imported from. */
export async function sourceAmong(db: Db, ids: string[], paths: string[]): Promise<string | undefined> {
  const rows = await db.rows<{ source: string }>`select unnest(sources) as source from assets where id = any(${ids})`;
  const sources = new Set(rows.map(({ source }) => source));
  return sources.size ? paths.find((path) => sources.has(hashOf(path))) : undefined;
}

/** Maps each of these that is an asset's id or name to the id. Of several with one name, the newest wins. */
export async function assetIdsByName(db: Db, workspace: string, names: string[]): Promise<Map<string, string>> {
  if (names.length === 0) return new Map();
  const rows = await db.rows<{ id: string; name: string }>`
    select id, name from assets
    where workspace_id = ${workspace} and not unlisted and (id = any(${names}) or name = any(${names})) order by created_at`;
  return new Map(rows.flatMap(({ id, name }) => [[id, id] as const, [name, id] as const]));
}
