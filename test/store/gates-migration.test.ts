import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../store/db.ts';
import { migrate } from '../../store/migrate.ts';
import { brakesOn } from '../../store/purchases/ledger.ts';
import { recordChange } from '../../store/workspaces/reports.ts';
import { rulesOf } from '../../store/workspaces/rules.ts';
import { operatorCapsOf } from '../../store/workspaces/workspaces.ts';
import { createDatabase } from '../support/studio.ts';

const MIGRATIONS = join(import.meta.dirname, '../../store/migrations');

test("an upgrade tells an operator's brakes and caps from an admin's, and pauses what former approvers gave", async () => {
  const migrations = await mkdtemp(join(tmpdir(), 'greenlight-migrations-'));
  onTestFinished(() => rm(migrations, { recursive: true }));
  await cp(MIGRATIONS, migrations, {
    recursive: true,
    filter: (path) => path === MIGRATIONS || basename(path) < '023',
  });
  const db = openDatabase(await createDatabase({ migrations }));
  onTestFinished(db.close);

  await db.run`insert into workspaces (id, settings) values ('acme', '{"monthlyCap": 30, "mostCreditsPerPlan": 900}'), ('own', '{}')`;
  await db.run`insert into members values ('acme', 'ana', 'admin'), ('acme', 'cy', 'editor'), ('own', 'ana', 'admin')`;
  await db.run`insert into brakes values ('acme', 'root'), ('own', 'ana')`;
  await db.run`
    insert into rules (id, workspace_id, kind, most_credits, monthly, confirmed, given_by)
    select name, 'acme', 'amount', 1, 1, false, name from unnest('{ana,bo,cy,root}'::text[]) name`;
  const audit = (type, data) => recordChange(db, 'acme', type, data);
  await audit('settings_changed', { by: 'root', changes: { monthlyCap: 50, mostCreditsPerPlan: 100 } });
  await audit('settings_changed', { by: 'ana', changes: { monthlyCap: 30, mostCreditsPerPlan: 900 } });
  await audit('member_set', { member: 'ana', role: 'admin' });
  await audit('member_removed', { member: 'bo', role: 'approver' });
  await audit('member_set', { member: 'cy', role: 'editor' });
  await migrate(db.url, MIGRATIONS);

  expect([await brakesOn(db, 'acme'), await brakesOn(db, 'own')]).toMatchObject([
    [{ byOperator: true }],
    [{ byOperator: false }],
  ]);
  expect([await operatorCapsOf(db, 'acme'), await operatorCapsOf(db, 'own')]).toEqual([{ monthlyCap: 50 }, {}]);
  expect((await rulesOf(db, 'acme')).flatMap(({ by, pausedAt }) => (pausedAt ? by : [])).sort()).toEqual(['bo', 'cy']);
});
