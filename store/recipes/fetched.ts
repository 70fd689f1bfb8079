import { type Db, json } from '../db.ts';

/** What a media cell's URL or path held when it was last read. */
export interface FetchedMedia {
  /** The hash of its bytes. */
  content: string;
  asset: string;
  /** The headers that ask its server for it only if it has changed. */
  validators: Record<string, string>;
}

/** `address` is a hash, since a URL or a path may hold a secret. */
export const findFetched = (db: Db, workspace: string, address: string): Promise<FetchedMedia | undefined> => db.first`
  select content, asset_id as asset, validators from fetched_media where workspace_id = ${workspace} and address = ${address}`;

export const saveFetched = (
  db: Db,
  workspace: string,
  address: string,
  { content, asset, validators }: FetchedMedia,
) => db.run`
  insert into fetched_media values (${workspace}, ${address}, ${content}, ${asset}, ${json(validators)})
  on conflict (workspace_id, address) do update
    set content = excluded.content, asset_id = excluded.asset_id, validators = excluded.validators`;
