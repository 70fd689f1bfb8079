import { call } from '../../client/http.ts';
import { upload } from '../data/files.ts';
import { useRead } from '../data/read.ts';
import { Thumbnail } from '../library/thumbnail.tsx';
import { Area, Field, Tick } from '../ui/fields.tsx';
import { Form, type Values } from '../ui/form.tsx';
import { Section } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { toast } from '../ui/toasts.tsx';

/** A new file, null to clear the old one, or undefined to keep it. */
async function chosen(values: Values, part: string) {
  const file = values.file(part);
  if (file) return (await upload(file, file.name)).id;
  return values.ticked(`no ${part}`) ? null : undefined;
}

async function save(values: Values) {
  const colours = values
    .text('colours')
    .split(/[\s,;]+/)
    .filter(Boolean);
  await call('setBrand', {
    name: values.optional('name') ?? null,
    voice: values.optional('voice') ?? null,
    colours: colours.length > 0 ? colours : null,
    logo: await chosen(values, 'logo'),
    font: await chosen(values, 'font'),
  });
  toast('Saved.');
}

export const Brand = () => (
  <Section
    title="Brand"
    about="The planner reads the name and voice. Films apply the logo, colours and font, and never generate them."
  >
    <Loaded query={useRead('getBrand', {})}>
      {({ name, voice, colours = [], logo, font }) => (
        <Form key={`${logo} ${font}`} submit="Save" needs="admin" act={save}>
          <Field label="Name" name="name" defaultValue={name} />
          <Area label="Voice" name="voice" defaultValue={voice} placeholder="Warm, plain and a little playful" />
          <Field label="Colours" name="colours" defaultValue={colours.join(', ')} placeholder="#0b7a45, #f6efe2" />
          {colours.length > 0 && (
            <div className="row">
              {[...new Set(colours)].map((colour) => (
                <i key={colour} className="swatch large" style={{ background: colour }} />
              ))}
            </div>
          )}
          <div className="pairs">
            <div className="stack">
              <Field label="Logo" name="logo" type="file" accept="image/*" />
              {logo && <Thumbnail asset={logo} kind="image" />}
              {logo && <Tick name="no logo">Remove the logo</Tick>}
            </div>
            <div className="stack">
              <Field label="Font" name="font" type="file" accept=".ttf,.otf" />
              {font && <Tick name="no font">Remove the font that is set</Tick>}
            </div>
          </div>
        </Form>
      )}
    </Loaded>
  </Section>
);
