import { Copy, Download, Trash2 } from 'lucide-react';
import { navigate } from 'wouter/use-browser-location';
import { call, type InputOf } from '../../client/http.ts';
import { download } from '../data/files.ts';
import { write } from '../data/mutations.ts';
import { projectPath } from '../data/paths.ts';
import { useSession } from '../data/session.ts';
import { clearSessionStorage } from '../data/session-storage.ts';
import { FormButton, IconFormButton } from '../ui/dialog.tsx';
import { Field, Select } from '../ui/fields.tsx';
import type { FormValues } from '../ui/form.tsx';
import { Notice } from '../ui/notice.tsx';
import type { Draft } from './use-draft.ts';

const FORMATS = {
  mp4: 'Video (MP4)',
  mov: 'Video (MOV)',
  webm: 'Video (WebM)',
  mp3: 'Sound (MP3)',
  wav: 'Sound (WAV)',
  jpg: 'Thumbnail (JPEG)',
  txt: 'Chapters (text)',
  srt: 'Captions (SRT)',
  vtt: 'Captions (WebVTT)',
  otio: 'Timeline (OpenTimelineIO)',
  otioz: 'Timeline with its media (OTIOZ)',
};

export function ProjectActions({ draft }: { draft: Draft }) {
  const [{ project }, { workspace }] = [draft, useSession()];
  async function exportProject(values: FormValues) {
    const format = values.text('format') as InputOf<'renderProject'>['format'];
    for (const file of await call('renderProject', { project, format })) download(file);
  }
  const copy = async (values: FormValues) => navigate(projectPath((await draft.copy(values.text('name'))).name));
  async function erase(values: FormValues) {
    if (values.text('name') !== project) throw new Error('That is not the project’s name.');
    await write('deleteProject', { project });
    // Clearing its drafts and reloading leaves nothing of the project in this browser.
    draft.discard();
    clearSessionStorage(workspace, `request ${project}`, `attachments ${project}`);
    location.assign('/projects');
  }
  return (
    <>
      <IconFormButton
        icon={Trash2}
        needs="admin"
        title="Erase the project"
        submit="Erase for good"
        tone="danger"
        action={erase}
      >
        <p>Its revisions, its runs’ text and any media that nothing else uses are erased. The ledger’s amounts stay.</p>
        <Field label="Type its name to confirm" name="name" required />
      </IconFormButton>
      <IconFormButton icon={Copy} needs="editor" title="Work on a copy" submit="Copy" action={copy}>
        <Field label="Name" name="name" defaultValue={`${project} copy`} required />
        {draft.steps.length > 0 && (
          <Notice tone="info">Your unsaved edits will be in the copy, and stay unsaved here.</Notice>
        )}
      </IconFormButton>
      <FormButton
        button={{ icon: Download, children: 'Export', disabled: !draft.query.data?.seconds }}
        title="Export"
        submit="Render and download"
        action={exportProject}
      >
        {draft.steps.length > 0 && <Notice tone="warn">Your unsaved edits will not be in it.</Notice>}
        <Select
          label="Format"
          name="format"
          options={FORMATS}
          help="Rendering is free. The file is kept in the library too."
        />
      </FormButton>
    </>
  );
}
