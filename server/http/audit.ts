import { Readable } from 'node:stream';
import { parseInput } from '../../domain/input.ts';
import { AUDIT_FORMATS, auditText } from '../../operations/workspaces/audit-export.ts';
import { listAudit, period } from '../../operations/workspaces/reports.ts';
import { authorize } from './auth.ts';
import type { App } from './context.ts';
import { withoutPaths } from './downloads.ts';

export const AUDIT_TYPES = { jsonl: 'application/jsonl', csv: 'text/csv' };

export function addAuditExport(app: App): void {
  for (const format of AUDIT_FORMATS) {
    app.get(`/v1/audit.${format}`, async (c) => {
      const caller = await authorize(c, 'exportAudit', listAudit);
      const within = parseInput(period, c.req.query());
      const pages = Readable.from(auditText(format, (page) => listAudit.handle({ ...within, ...page }, caller)));
      return c.body(Readable.toWeb(pages.map((text) => Buffer.from(withoutPaths(c, text)))) as ReadableStream, 200, {
        'Content-Type': `${AUDIT_TYPES[format]}; charset=utf-8`,
        'Content-Disposition': `attachment; filename="audit.${format}"`,
      });
    });
  }
}
