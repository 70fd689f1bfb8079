import { Clapperboard } from 'lucide-react';
import { navigate } from 'wouter/use-browser-location';
import { SHAPES_SLOT, type TemplateShape, videoSteps } from '../../domain/templates/video.ts';
import { count, listed } from '../../domain/words.ts';
import { write } from '../data/mutations.ts';
import { openRun, projectPath } from '../data/paths.ts';
import { useApi } from '../data/queries.ts';
import type { Template } from '../data/types.ts';
import { DialogButton } from '../ui/dialog.tsx';
import { Checkbox, NumberField, Select } from '../ui/fields.tsx';
import { Form, type FormValues } from '../ui/form.tsx';
import { Notice } from '../ui/notice.tsx';
import { EmptyState, QueryView } from '../ui/states.tsx';
import { SHAPES } from './preview.tsx';
import type { Slots } from './slot-fields.tsx';

interface Filled {
  template: Template;
  slots: Slots;
  /** The slots that need a value and have none. */
  missing: string[];
  primary: boolean;
}

const StillNeeded = ({ missing }: { missing: string[] }) => (
  <Notice tone="warn">Fill in {listed(missing)} first. The preview shows only a sample there.</Notice>
);

interface MakeVideosProps extends Filled {
  /** The one in the preview. */
  shape: TemplateShape;
  table?: { text: string; rows: number };
}

export function MakeVideos({ template: { name }, slots, missing, primary, shape, table }: MakeVideosProps) {
  async function plan(values: FormValues) {
    const chosen = values.all('shapes') as TemplateShape[];
    if (!chosen[0]) throw new Error('Choose at least one shape.');
    const shapes = chosen.join(', ');
    const input = table
      ? {
          ...(await write('saveTemplateRecipe', { template: name })),
          rows: table.text,
          slots: { ...slots, [SHAPES_SLOT]: shapes },
        }
      : { request: `Make a video of the ${name} template`, steps: videoSteps(name, slots, shapes, chosen[0]) };
    openRun(await write('startRun', { ...input, mode: 'plan' }));
  }
  const title = table ? `Make ${count(table.rows, 'row')}` : 'Make the video';
  return (
    <DialogButton button={{ tone: primary ? 'primary' : undefined, needs: 'editor', children: title }} title={title}>
      {missing.length > 0 ? (
        <StillNeeded missing={missing} />
      ) : (
        <Form submit="Plan it" action={plan}>
          <fieldset className="checkboxes">
            <legend>Shapes</legend>
            {SHAPES.map((each) => (
              <Checkbox key={each} name="shapes" value={each} defaultChecked={each === shape}>
                {each}
              </Checkbox>
            ))}
          </fieldset>
          <p className="muted">
            It costs no credits. The plan checks the layout in each shape before you approve it.
            {table && ' The template is also saved as a recipe, which you can schedule.'}
          </p>
        </Form>
      )}
    </DialogButton>
  );
}

function ProjectForm({ template: { name, overlay }, slots }: Filled) {
  const projects = useApi('listProjects', { limit: 200 });
  async function plan(values: FormValues) {
    const [project, at] = [values.text('project'), values.optionalNumber('at')];
    const steps = [{ tool: 'timeline.template', input: { template: name, slots, at } }];
    await write('startRun', { request: `Add the ${name} template`, project, steps, queue: true, mode: 'plan' });
    navigate(projectPath(project));
  }
  return (
    <QueryView query={projects} empty={<EmptyState icon={Clapperboard} title="No projects yet" />}>
      {(all) => (
        <Form submit="Plan it" action={plan}>
          <Select
            label="Project"
            name="project"
            options={Object.fromEntries(all.map((each) => [each.name, each.name]))}
          />
          <NumberField
            label="At, in seconds"
            name="at"
            min={0}
            step="any"
            placeholder={overlay ? 'The start' : 'The end'}
            help={overlay ? 'It lies over the picture.' : 'It is a clip of its own.'}
          />
        </Form>
      )}
    </QueryView>
  );
}

export const AddToProject = (filled: Filled) => (
  <DialogButton
    button={{ tone: filled.primary ? 'primary' : undefined, needs: 'editor', children: 'Add to a project' }}
    title="Add to a project"
  >
    {filled.missing.length > 0 ? <StillNeeded missing={filled.missing} /> : <ProjectForm {...filled} />}
  </DialogButton>
);
