import { stringify } from 'csv-stringify/sync';
import type { AuditEntry } from '../../store/workspaces/reports.ts';

export const AUDIT_FORMATS = ['jsonl', 'csv'] as const;
type AuditFormat = (typeof AUDIT_FORMATS)[number];

const ENTRIES_PER_PAGE = 500;
const COLUMNS = ['id', 'at', 'run', 'project', 'type', 'by', 'data'];

const csv = (entries: AuditEntry[], first: boolean) =>
  stringify(entries, {
    columns: COLUMNS,
    header: first,
    bom: first,
    record_delimiter: 'windows',
    quoted_string: true,
    // A spreadsheet would run a cell that starts with = + - or @.
    escape_formulas: true,
    cast: { date: (date) => date.toISOString() },
  });

/** The whole audit as text, a page at a time. */
export async function* auditText(
  format: AuditFormat,
  read: (page: { after: number; limit: number }) => Promise<AuditEntry[]>,
): AsyncGenerator<string> {
  for (let after: number | undefined = 0; after !== undefined; ) {
    const entries: AuditEntry[] = await read({ after, limit: ENTRIES_PER_PAGE });
    yield format === 'csv' ? csv(entries, after === 0) : entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');
    after = entries[ENTRIES_PER_PAGE - 1]?.id;
  }
}
