import { expect, test } from 'vitest';
import { auditBill } from './audit.ts';
import { chaos } from './chaos.ts';

test('through kills, a freeze and a failing provider, runs end, nothing is billed twice and no secret is kept', async () => {
  const report = await chaos({ seed: 1, runs: 40, kills: 5, concurrency: 40, minutes: 4 });

  expect(report.problems).toEqual([]);
  expect(report.blows).toEqual({ worker: 3, temporal: 1, postgres: 1, freeze: 1 });
  expect(report.billedJobs).toBeGreaterThan(40);
}, 420_000);

const job = (id) => ({ id, input: { prompt: 'loaf' }, sentAt: 1000 });
const entry = (id, more) => ({
  id,
  prompt: 'loaf',
  state: 'settled',
  confirmed: true,
  sentAt: 990,
  charges: 1,
  jobs: [id],
  ...more,
});
const visits = [{ errand: { prompts: ['loaf'] }, boughtAgain: new Set() }];

test.each([
  ['a request sent twice', [job('a'), job('b')], [entry('a')], /^Duplicate/],
  ['a second purchase that nobody asked for', [job('a'), job('b')], [entry('a'), entry('b')], /^Duplicate/],
  ['a billed job with no charge', [job('a')], [entry('a', { charges: 0 })], /no charge of its own/],
  ["another purchase's job", [job('a')], [entry('a', { sentAt: 5000 })], /did not send/],
  ['a confirmed charge for nothing', [], [entry('a')], /no job on the bill/],
  ['an unconfirmed charge with no fault', [], [entry('a', { confirmed: false })], /no injected fault/],
])('the audit reports %s', (_, bill, entries, problem) => {
  expect(auditBill({ bill, entries, visits, injected: [], blows: [] }).problems[0]).toMatch(problem);
});
