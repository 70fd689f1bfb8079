import { Puzzle } from 'lucide-react';
import { textOf } from '../data/files.ts';
import { write } from '../data/mutations.ts';
import { useApi } from '../data/queries.ts';
import { UploadButton } from '../ui/button.tsx';
import { Select, TextArea } from '../ui/fields.tsx';
import { Form, type FormValues } from '../ui/form.tsx';
import { Section } from '../ui/page.tsx';
import { QueryView } from '../ui/states.tsx';
import { Tag } from '../ui/status.tsx';
import { toast } from '../ui/toasts.tsx';
import { SettingsList } from './settings-list.tsx';

const POLICIES = { official: 'Official packs only', signed: 'Also packs from a trusted signer', any: 'Any pack' };

async function parsePack(file: File) {
  const text = await textOf(file);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${file.name} is not a pack, since it is not JSON: ${(error as Error).message}`);
  }
}

async function install(files: File[]) {
  for (const pack of await Promise.all(files.map(parsePack))) await write('installPlugin', { pack });
}

async function savePolicy(values: FormValues) {
  const trustedSigners = values.text('trustedSigners').split(/\s+/).filter(Boolean);
  await write('changeSettings', values.changed({ pluginPolicy: values.text('pluginPolicy'), trustedSigners }));
  toast('Saved.');
}

export function Plugins() {
  const query = useApi('listPlugins', {});
  return (
    <>
      <SettingsList
        title="Plugins"
        about="Packs of overlays, motions and looks. They hold no code."
        actions={
          <UploadButton needs="admin" accept=".json" action={install}>
            Install
          </UploadButton>
        }
        query={{ ...query, data: query.data?.plugins }}
        icon={Puzzle}
        emptyTitle="No plugins"
        removal={{ verb: 'Remove', needs: 'admin', effect: 'What it has already added to projects stays as it is.' }}
      >
        {({ name, version, official, signer, barred, overlays, motions, looks }) => ({
          key: name,
          title: (
            <>
              {name} {version}{' '}
              <Tag
                tone={barred ? 'warn' : 'good'}
                text={barred ? 'Outside the policy' : official ? 'Official' : signer ? 'Signed' : 'Unsigned'}
              />
            </>
          ),
          detail: barred ?? [...overlays, ...motions, ...looks].map((each) => each.name).join(', '),
          remove: !official && { what: name, action: () => write('removePlugin', { name }) },
        })}
      </SettingsList>

      <Section title="Policy" about="A pack outside it is hidden from the planner, and refused at run time.">
        <QueryView query={query}>
          {({ policy, trustedSigners }) => (
            <Form submit="Save" needs="admin" action={savePolicy}>
              <Select label="Allow" name="pluginPolicy" options={POLICIES} defaultValue={policy} />
              <TextArea
                label="Trusted signers"
                name="trustedSigners"
                className="code"
                rows={3}
                defaultValue={trustedSigners.join('\n')}
                help="Public keys, one on each line."
              />
            </Form>
          )}
        </QueryView>
      </Section>
    </>
  );
}
