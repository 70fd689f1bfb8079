import { upload } from '../data/files.ts';
import { write } from '../data/mutations.ts';
import { useApi } from '../data/queries.ts';
import { Thumbnail } from '../library/thumbnail.tsx';
import { Checkbox, Field, TextArea } from '../ui/fields.tsx';
import { Form, type FormValues } from '../ui/form.tsx';
import { Section } from '../ui/page.tsx';
import { QueryView } from '../ui/states.tsx';
import { toast } from '../ui/toasts.tsx';

/** Resolves to the id of a newly uploaded file, null to remove the old one, or undefined to keep it. */
async function uploadChange(values: FormValues, part: string) {
  const file = values.file(part);
  if (file) return (await upload(file, file.name)).id;
  return values.checked(`no ${part}`) ? null : undefined;
}

async function save(values: FormValues) {
  const colours = values
    .text('colours')
    .split(/[\s,;]+/)
    .filter(Boolean);
  await write('setBrand', {
    ...values.changed({
      name: values.optional('name') ?? null,
      voice: values.optional('voice') ?? null,
      colours: colours.length > 0 ? colours : null,
    }),
    logo: await uploadChange(values, 'logo'),
    font: await uploadChange(values, 'font'),
  });
  toast('Saved.');
}

export const Brand = () => (
  <Section
    title="Brand"
    about="The planner reads the name and voice. Films apply the logo, colours and font, and never generate them."
  >
    <QueryView query={useApi('getBrand', {})}>
      {({ name, voice, colours = [], logo, font }) => (
        <Form submit="Save" needs="admin" action={save}>
          <Field label="Name" name="name" defaultValue={name} />
          <TextArea label="Voice" name="voice" defaultValue={voice} placeholder="Warm, plain and a little playful" />
          <Field label="Colours" name="colours" defaultValue={colours.join(', ')} placeholder="#0b7a45, #f6efe2" />
          {colours.length > 0 && (
            <div className="row">
              {[...new Set(colours)].map((colour) => (
                <i key={colour} className="swatch large" style={{ background: colour }} />
              ))}
            </div>
          )}
          <div className="field-grid">
            <div className="stack">
              <Field label="Logo" name="logo" type="file" accept="image/*" />
              {logo && <Thumbnail asset={logo} kind="image" />}
              {logo && <Checkbox name="no logo">Remove the logo</Checkbox>}
            </div>
            <div className="stack">
              <Field label="Font" name="font" type="file" accept=".ttf,.otf" />
              {font && <Checkbox name="no font">Remove the font that is set</Checkbox>}
            </div>
          </div>
        </Form>
      )}
    </QueryView>
  </Section>
);
