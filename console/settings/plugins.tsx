import { Puzzle, Upload } from 'lucide-react';
import { call } from '../../client/http.ts';
import { textOf } from '../data/files.ts';
import { useRead } from '../data/read.ts';
import { FileAction } from '../ui/button.tsx';
import { Area, Select } from '../ui/fields.tsx';
import { Form, type Values } from '../ui/form.tsx';
import { Section } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { toast } from '../ui/toasts.tsx';
import { Listing, Remove } from './listing.tsx';

const POLICIES = { official: 'Official packs only', signed: 'Also packs from a trusted signer', any: 'Any pack' };

async function packIn(file: File) {
  const text = await textOf(file);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${file.name} is not a pack, since it is not JSON: ${(error as Error).message}`);
  }
}

async function install(files: File[]) {
  for (const pack of await Promise.all(files.map(packIn))) await call('installPlugin', { pack });
}

async function savePolicy(values: Values) {
  const trustedSigners = values.text('signers').split(/\s+/).filter(Boolean);
  await call('changeSettings', { pluginPolicy: values.text('policy'), trustedSigners });
  toast('Saved.');
}

export function Plugins() {
  const query = useRead('listPlugins', {});
  return (
    <>
      <Section
        title="Plugins"
        about="Packs of overlays, motions and looks. They hold no code."
        action={
          <FileAction icon={Upload} needs="admin" accept=".json" act={install}>
            Install
          </FileAction>
        }
      >
        <Listing query={{ ...query, data: query.data?.plugins }} icon={Puzzle} none="No plugins">
          {({ name, version, official, signer, barred, overlays, motions, looks }) => ({
            key: name,
            title: (
              <>
                {name} {version}{' '}
                <span className="tag" data-tone={barred ? 'warn' : 'good'}>
                  {barred ? 'Outside the policy' : official ? 'Official' : signer ? 'Signed' : 'Unsigned'}
                </span>
              </>
            ),
            detail: barred ?? [...overlays, ...motions, ...looks].map((each) => each.name).join(', '),
            controls: !official && (
              <Remove verb="Remove" what={name} needs="admin" act={() => call('removePlugin', { name })}>
                What it has already added to projects stays as it is.
              </Remove>
            ),
          })}
        </Listing>
      </Section>
      <Section title="Policy" about="A pack outside it is hidden from the planner, and refused at run time.">
        <Loaded query={query}>
          {({ policy, trustedSigners }) => (
            <Form submit="Save" needs="admin" act={savePolicy}>
              <Select label="Allow" name="policy" of={POLICIES} defaultValue={policy} />
              <Area
                label="Trusted signers"
                name="signers"
                className="code"
                rows={3}
                defaultValue={trustedSigners.join('\n')}
                help="Public keys, one on each line."
              />
            </Form>
          )}
        </Loaded>
      </Section>
    </>
  );
}
