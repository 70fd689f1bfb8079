import { LayoutTemplate } from 'lucide-react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { count } from '../../domain/words.ts';
import { textOf, uploadAll } from '../data/files.ts';
import { write } from '../data/mutations.ts';
import { templatePath } from '../data/paths.ts';
import { useApi } from '../data/queries.ts';
import type { Template } from '../data/types.ts';
import { UploadButton } from '../ui/button.tsx';
import { duration, humanize, joinFacts } from '../ui/format.ts';
import { Grid } from '../ui/grid.tsx';
import { Page } from '../ui/page.tsx';
import { QueryView } from '../ui/states.tsx';
import { Tag } from '../ui/status.tsx';
import { useStill } from './use-still.ts';

const CARD_PIXELS = 480;

export const titleOf = ({ title, name }: Template) => title ?? humanize(name);

/** The other files are the pictures that its `src` attributes name. */
async function addTemplate(files: File[]) {
  const [page, ...others] = files.filter(({ name }) => /\.html?$/i.test(name));
  if (!page || others.length > 0) throw new Error('Choose one HTML file, together with any pictures that it shows.');
  const html = await textOf(page);
  const refs = (await uploadAll(files.filter((file) => file !== page))).map(({ id }) => id);
  const { name } = await write('addTemplate', { name: page.name.replace(/\.html?$/i, ''), html, refs });
  navigate(templatePath(name));
}

function Card({ template }: { template: Template }) {
  const { name, version, description, seconds, overlay, slots } = template;
  const image = useStill({ template: name, version, width: CARD_PIXELS, height: CARD_PIXELS }).data?.image;
  return (
    <Link href={templatePath(name)} className="tile flex-column plain" data-row>
      <span className="thumbnail centered" data-overlay={overlay && Boolean(image)}>
        {image ? <img src={image} alt="" /> : <LayoutTemplate />}
      </span>
      <span className="tile-text flex-column">
        <span className="row nowrap">
          <strong className="truncate">{titleOf(template)}</strong>
          {version > 0 && <Tag tone="good" text="Yours" />}
        </span>
        <small className="clamp">{description}</small>
        <small className="truncate tile-foot">
          {joinFacts(overlay && 'Overlay', duration(seconds), count(slots.length, 'slot'))}
        </small>
      </span>
    </Link>
  );
}

export const TemplatesPage = () => (
  <Page
    title="Templates"
    layout="padded"
    actions={
      <UploadButton accept=".html,.htm,image/*" action={addTemplate}>
        Upload
      </UploadButton>
    }
  >
    <QueryView query={useApi('listTemplates', {})}>
      {(templates) => (
        <Grid name="Templates" cells={templates} caption={100} aspect={1} getKey={({ name }) => name}>
          {(template) => <Card template={template} />}
        </Grid>
      )}
    </QueryView>
  </Page>
);
