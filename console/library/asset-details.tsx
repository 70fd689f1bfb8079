import { Captions, Trash2 } from 'lucide-react';
import { Link } from 'wouter';
import { quoted } from '../../domain/words.ts';
import { upload } from '../data/files.ts';
import { write } from '../data/mutations.ts';
import { runPath } from '../data/paths.ts';
import type { Asset } from '../data/types.ts';
import { DescriptionList } from '../ui/description-list.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Field } from '../ui/fields.tsx';
import type { FormValues } from '../ui/form.tsx';
import { toast } from '../ui/toasts.tsx';
import { describeAsset } from './asset-text.tsx';
import { DownloadLink, Preview } from './preview.tsx';

export function AssetDetails({ asset, onDone }: { asset: Asset; onDone(): void }) {
  const { id, name, kind, origin } = asset;
  async function addSubtitles(values: FormValues) {
    const file = values.file('subtitles') as File;
    await upload(file, file.name, { transcribes: id });
    onDone();
    toast(`${quoted(file.name)} is now the transcript of ${quoted(name)}.`);
  }
  return (
    <div className="stack">
      <Preview asset={asset} />
      <DescriptionList
        items={{
          Kind: describeAsset(asset),
          Model: origin?.model,
          Prompt: origin?.prompt,
          Credits: origin?.credits,
          'Made by': origin && <Link href={runPath(origin.run)}>A run</Link>,
        }}
      />
      <div className="form-actions wrap">
        <FormButton
          button={{ icon: Trash2, children: 'Delete' }}
          needs="admin"
          title="Delete the file"
          submit="Delete"
          tone="danger"
          action={() => write('deleteAsset', { asset: id }).then(onDone)}
        >
          <p>{quoted(name)} is erased for good. A file that anything still uses cannot be deleted.</p>
        </FormButton>
        {(kind === 'video' || kind === 'audio') && (
          <FormButton
            button={{ icon: Captions, children: 'Add subtitles' }}
            needs="editor"
            title="Add subtitles"
            submit="Add"
            action={addSubtitles}
          >
            <Field
              label="Subtitle file"
              name="subtitles"
              type="file"
              accept=".srt,.vtt,.ass,.ssa"
              required
              help="It becomes this file’s transcript, in place of any that it has."
            />
          </FormButton>
        )}
        <DownloadLink {...asset} />
      </div>
    </div>
  );
}
