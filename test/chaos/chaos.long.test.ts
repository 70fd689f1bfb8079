import { expect, test } from 'vitest';
import { auditBill, auditPosts } from './audit.ts';
import { chaos } from './chaos.ts';

test('through kills, a freeze, a provider that is down and what people do, nothing is billed twice and the books equal the bill', async () => {
  const report = await chaos({ seed: 1, runs: 20, kills: 4, concurrency: 20, restarts: false, minutes: 4 });

  expect(report.problems).toEqual([]);
  expect(report.blows).toEqual({ worker: 2, temporal: 1, postgres: 1, freeze: 1 });
  expect(report.billedJobs).toBeGreaterThan(30);
  expect(report.chargedCredits).toBe(report.billedCredits);
}, 420_000);

const tag = 'errand000001';
const job = (id, more) => ({ id, input: { prompt: tag }, sentAt: 1000, ...more });
const entry = (id, more) => ({ id, prompt: tag, sentAt: 990, credits: 4, refunds: 0, jobs: [id], ...more });
const audit = (bill, entries, visit = {}, lostPeriods = []) =>
  auditBill({ bill, entries, lostPeriods, visits: [{ errand: { tag }, decisions: new Set(), ...visit }] });

test.each([
  ['a request sent twice', [job('a'), job('b')], [entry('a')], /^Duplicate/],
  ['a good job bought again by a retry', [job('a'), job('b')], [entry('a'), entry('b')], /^Duplicate/],
  ['a job that nobody asked for', [job('a', { input: { prompt: 'loaf' } })], [], /^Nobody asked/],
  ['a billed job with no purchase', [job('a')], [], /no charge of its own/],
  ['a billed job that was refunded', [job('a')], [entry('a', { credits: 0 })], /0 credits for a bill of 4/],
  ['a charge at another price', [job('a')], [entry('a', { credits: 6 })], /6 credits for a bill of 4/],
  ['a charge for nothing', [], [entry('a')], /4 credits for a bill of 0/],
  ["another purchase's job", [job('a')], [entry('a', { sentAt: 5000 })], /did not send/],
])('the audit reports %s', (_, bill, entries, problem) => {
  expect(audit(bill, entries, { triedAgain: true }).problems[0]).toMatch(problem);
});

test('the audit reports a job that a restore forgot, if it has no charge or was bought again', () => {
  const lost = [{ from: 900, to: 1100 }];
  expect(audit([job('a')], [], {}, lost)).toMatchObject({ problems: [expect.stringMatching(/no charge of its own/)] });
  expect(audit([job('a'), job('b', { sentAt: 2000 })], [entry('b')], {}, lost).problems[0]).toMatch(/^Duplicate/);
});

test.each([0, 2])('the audit reports a completed run that was posted %i times', (times) => {
  const visit = { errand: { tag, kind: 'post' }, run: { status: 'completed' } };
  expect(auditPosts(Array(times).fill(tag), [visit])).toHaveLength(1);
});
