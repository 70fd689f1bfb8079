import {
  factsOf,
  noSuchTemplate,
  type SavedTemplate,
  SHIPPED,
  type TemplateFacts,
  type TemplateRequest,
  type TemplateSummary,
} from '../../domain/templates/saved.ts';
import { type Db, json } from '../db.ts';
import { lockSettings } from '../workspaces/workspaces.ts';
import { findShipped, shippedNames, templateFrom } from './shipped.ts';

type TemplateRow = Omit<SavedTemplate, keyof TemplateFacts> & { facts: TemplateFacts };

/** The newest, or else the shipped one of that name. A version that is asked for is found even once it is removed. */
export async function findTemplate(db: Db, workspace: string, name: string, version?: number) {
  if (version === SHIPPED) return findShipped(name);
  const row = await db.first<TemplateRow>`
    select name, version, html, refs, hash, facts from templates
    where workspace_id = ${workspace} and name = ${name} and coalesce(version = ${version}, removed_at is null)
    order by version desc limit 1`;
  if (!row) return version === undefined ? findShipped(name) : undefined;
  const { facts, ...saved } = row;
  return { ...facts, ...saved };
}

export async function getTemplate(db: Db, workspace: string, wanted: TemplateRequest): Promise<SavedTemplate> {
  if ('html' in wanted) return templateFrom({ name: '', version: SHIPPED, html: wanted.html, refs: {} });
  const template = await findTemplate(db, workspace, wanted.name, wanted.version);
  if (!template) throw noSuchTemplate(wanted.name, wanted.version);
  return template;
}

const ownTemplates = (db: Db, workspace: string) => db.rows<Omit<TemplateRow, 'html' | 'hash'>>`
  select distinct on (name) name, version, refs, facts from templates
  where workspace_id = ${workspace} and removed_at is null order by name, version desc`;

/** The workspace's own at their newest, and then the shipped ones whose names it has not taken. */
export async function listTemplates(db: Db, workspace: string): Promise<TemplateSummary[]> {
  const own = (await ownTemplates(db, workspace)).map(({ facts, ...saved }) => ({ ...facts, ...saved }));
  const others = (await shippedNames()).filter((name) => !own.some((each) => each.name === name));
  return [...own, ...(await Promise.all(others.map(findShipped))).flatMap((each) => each ?? [])];
}

/** The version that each name stands for now. */
export async function templateVersions(db: Db, workspace: string): Promise<Map<string, number>> {
  const [shipped, own] = await Promise.all([shippedNames(), ownTemplates(db, workspace)]);
  return new Map([
    ...shipped.map((name) => [name, SHIPPED] as const),
    ...own.map(({ name, version }) => [name, version] as const),
  ]);
}

/** A new version, unless it is the same as the newest. A version's number is never used twice. */
export const saveTemplate = (db: Db, workspace: string, template: SavedTemplate, by: string) =>
  db.transaction(async (tx): Promise<SavedTemplate> => {
    const { name, html, refs, hash } = template;
    await lockSettings(tx, workspace);
    const newest = await findTemplate(tx, workspace, name);
    if (newest?.hash === hash && newest.version !== SHIPPED) return newest;
    const { version } = await tx.one<{ version: number }>`
      insert into templates (workspace_id, name, version, html, refs, hash, facts, saved_by)
      select ${workspace}, ${name}, coalesce(max(version), 0) + 1, ${html}, ${json(refs)}, ${hash}, ${json(factsOf(template))}, ${by}
      from templates where workspace_id = ${workspace} and name = ${name} returning version`;
    return { ...template, version };
  });

/** Resolves to whether there was one. */
export const removeTemplate = async (db: Db, workspace: string, name: string): Promise<boolean> =>
  (await db.run`
    update templates set removed_at = now() where workspace_id = ${workspace} and name = ${name} and removed_at is null`) >
  0;
