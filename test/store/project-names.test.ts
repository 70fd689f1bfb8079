import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../store/db.ts';
import { nextInSeries } from '../../store/projects/projects.ts';
import { createDatabase } from '../support/studio.ts';

test("a project's later shorts are numbered on from its own earlier ones", async () => {
  const db = openDatabase(await createDatabase());
  onTestFinished(db.close);
  await db.run`insert into workspaces (id) values ('acme'), ('other')`;
  const add = (workspace, name) =>
    db.run`insert into projects (id, workspace_id, name) values (${name}, ${workspace}, ${name})`;
  const next = () => nextInSeries(db, 'acme', 'q3 (50%)-short-1');

  await add('other', 'q3 (50%)-short-40');
  expect(await next()).toBe('q3 (50%)-short-1');
  for (const ending of ['9', '10', '1 2', '12-short-13', 'final']) await add('acme', `q3 (50%)-short-${ending}`);
  expect(await next()).toBe('q3 (50%)-short-11');
});
