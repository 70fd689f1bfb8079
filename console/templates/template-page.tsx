import { useQuery } from '@tanstack/react-query';
import { Download, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { call } from '../../client/http.ts';
import { download } from '../data/files.ts';
import { write } from '../data/mutations.ts';
import { useApi } from '../data/queries.ts';
import { errorMessage } from '../data/query-client.ts';
import { useSessionStorage } from '../data/session-storage.ts';
import type { Template } from '../data/types.ts';
import { inConsoleWords } from '../data/wording.ts';
import { Button } from '../ui/button.tsx';
import { IconFormButton } from '../ui/dialog.tsx';
import { Notice, NoticeList } from '../ui/notice.tsx';
import { Page, Section } from '../ui/page.tsx';
import { QueryView } from '../ui/states.tsx';
import { usePreview } from './preview.tsx';
import { type Row, RowPicker, type Table, TableField } from './rows.tsx';
import { SlotFields, type Slots } from './slot-fields.tsx';
import { titleOf } from './templates-page.tsx';
import { AddToProject, MakeVideos } from './using.tsx';

/** A slot that is not named shows its sample. Once any text is given, only those that still lack what they need do. */
function slotsToShow({ slots: all }: Template, typed: Slots, row?: Row): Slots {
  if (!row && !all.some(({ name, type }) => type !== 'media' && typed[name])) return typed;
  const empty = all.filter(({ required }) => row || !required).map(({ name }) => [name, '']);
  const entries = Object.entries<string>({ ...Object.fromEntries(empty), ...typed, ...row?.slots });
  return Object.fromEntries(entries.filter(([name]) => !row?.linked.includes(name)));
}

function Workbench({ template }: { template: Template }) {
  const { name, version, description, overlay } = template;
  const [kept, setKept] = useSessionStorage<Slots>(`template ${name}`, {});
  // A new version may have lost a slot.
  const typed: Slots = Object.fromEntries(
    Object.entries(kept).filter(([key, value]) => value.trim() && template.slots.some((slot) => slot.name === key)),
  );
  const [table, setTable] = useState<Table>();
  const [place, setPlace] = useState(0);
  const given = Object.keys(typed);
  const read = useQuery({
    queryKey: ['previewTemplateRows', { name, version, given }, table?.id],
    queryFn: ({ signal }) =>
      call('previewTemplateRows', { template: name, rows: table?.text ?? '', given }, { signal }),
    enabled: Boolean(table),
    placeholderData: (last, query) => (query?.queryKey[2] === table?.id ? last : undefined),
  });
  const row = read.data?.rows[place];
  const preview = usePreview(template, slotsToShow(template, typed, row));
  const missing = table ? [] : template.slots.filter((slot) => slot.required && !typed[slot.name]);
  const filled = { template, slots: typed, missing: missing.map((slot) => slot.name) };
  function changeTable(next?: Table) {
    setTable(next);
    setPlace(0);
  }

  return (
    <div className="template">
      {preview.view}
      <div className="template-form flex-column">
        <div className="panel-scroll">
          <Section title="Slots" about={table ? 'These fill the cells that a row leaves empty.' : (description ?? '')}>
            <div className="stack">
              <SlotFields template={template} slots={kept} onChange={setKept} />
            </div>
          </Section>
          <Section title="Rows" about="For many videos: a CSV or JSON table, with a column for each slot.">
            <div className="stack">
              <TableField table={table} onChange={changeTable} />
              {read.error && <Notice tone="bad">{errorMessage(read.error)}</Notice>}
              <NoticeList tone="info" lines={read.data?.notes ?? []} />
            </div>
          </Section>
        </div>
        <div className="template-actions stack">
          <div className="stack" role="status">
            {row?.problem && <Notice tone="bad">{inConsoleWords(row.problem)}</Notice>}
            <NoticeList tone="warn" lines={preview.warnings} />
            {row?.linked[0] && <small>A picture behind a link is fetched when you plan the batch.</small>}
          </div>
          {read.data && <RowPicker rows={read.data.rows} place={place} onGo={setPlace} />}
          <div className="row">
            {!table && <AddToProject {...filled} primary={overlay} />}
            {(!table || read.data) && (
              <MakeVideos
                {...filled}
                primary={!overlay || Boolean(table)}
                shape={preview.shape}
                table={table && { text: table.text, rows: read.data?.rows.length ?? 0 }}
              />
            )}
          </div>
        </div>
      </div>
    </div>
  );
}

function Actions({ name, version, html }: Template & { html: string }) {
  function save() {
    const url = URL.createObjectURL(new Blob([html], { type: 'application/octet-stream' }));
    download({ url, name: `${name}.html` });
    URL.revokeObjectURL(url);
  }
  const remove = () => write('removeTemplate', { template: name }).then(() => navigate('/templates'));
  return (
    <>
      <Button icon={Download} onClick={save}>
        HTML
      </Button>
      {version > 0 && (
        <IconFormButton
          icon={Trash2}
          title={`Remove ${name}`}
          submit="Remove"
          tone="danger"
          needs="editor"
          action={remove}
        >
          <p>Projects, approved plans and schedules keep the version that they have.</p>
        </IconFormButton>
      )}
    </>
  );
}

export function TemplatePage({ name }: { name: string }) {
  const query = useApi('getTemplate', { template: name });
  const { data } = query;
  return (
    <Page
      title={data ? titleOf(data) : name}
      parent={['/templates', 'Templates']}
      badge={data && data.version > 0 && <span className="tag">Version {data.version}</span>}
      actions={data && <Actions {...data} />}
    >
      <QueryView query={query}>{(template) => <Workbench template={template} />}</QueryView>
    </Page>
  );
}
