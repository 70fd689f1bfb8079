import { eventually } from '../../../stack/processes.ts';
import { fresh, made, marker, toCard } from './inputs.ts';

export const needs = ['reel', 'library'];

export const pages = () => ({
  projects: ['/projects'],
  project: ['/project?name=reel', '.clip'],
  library: ['/library'],
});

const EFFECTS = [
  { tool: 'timeline.blur', input: { area: 'topLeft' } },
  { tool: 'timeline.zoom', input: { area: 'centre' } },
  { tool: 'timeline.freeze', input: { at: 1, seconds: 1 } },
];

export function calls(used) {
  const { greenlight: user, kit, clip, size, out } = used;
  const project = 'reel';
  const newest = async () => (await user.getProjectHead({ project })).revision;
  const edits = () => Array.from({ length: size.unsavedEdits }, () => ({ id: fresh(), ...marker('x') }));
  let previews = 0;
  /** Seconds that no call has rendered yet, as far as the project has them. */
  const preview = (track) => () => ({ project, track, from: (previews++ * 6) % (size.items / 10) });
  async function rendering() {
    const long = fresh();
    await user.putProject({ project: long });
    await user.editProject({ project: long, steps: [{ tool: 'timeline.text', input: { text: long, seconds: 3600 } }] });
    user.renderProject({ project: long, format: 'mp4' }).catch(() => {});
    await eventually(async () => (await user.listRenders()).length > 0, 10_000);
    return { render: (await user.listRenders())[0].id };
  }

  return {
    getProject: [{ project }, () => ['project', 'show', project]],
    getProjectHead: [{ project }],
    getTimeline: [{ project }],
    listProjects: [{}, () => ['project', 'list']],
    getHistory: [{ project }, () => ['project', 'history', project]],
    editProject: [
      { project, steps: [marker('x')] },
      ({ steps }) => ['project', 'edit', project, JSON.stringify(steps)],
    ],
    restoreRevision: [
      async () => ({ project, revision: (await user.editProject({ project, steps: [marker('y')] })).revision - 1 }),
      ({ revision }) => ['project', 'restore', project, `${revision}`],
    ],
    putProject: [() => ({ project: fresh(), media: [clip] })],
    copyProject: [() => ({ project, name: fresh() }), ({ name }) => ['project', 'copy', project, name]],
    deleteProject: [
      made(
        (name) => user.copyProject({ project, name }),
        (name) => ({ project: name }),
      ),
      (input) => ['project', 'delete', input.project, '--confirm'],
    ],
    exportProject: [
      () => ({ project, out: out('otio') }),
      (input) => ['project', 'export', project, '--out', input.out],
    ],
    renderProject: [{ project, format: 'otio' }],
    previewEdits: [async () => ({ project, revision: await newest(), edits: edits() })],
    saveEdits: [async () => ({ project, base: await newest(), edits: edits() })],
    'plan effects on every clip': [{ request: 'Effects', project, steps: EFFECTS }, undefined, toCard],
    playProject: [{ project: 'clip' }],
    previewProject: [preview('picture')],
    'previewProject, sound': [preview('sound'), undefined, (client, input) => client.previewProject(input)],
    listRenders: [{}, () => ['render', 'list']],
    cancelRender: [rendering],
    suggestRequests: [{ project }],
    importFiles: [{ paths: [kit.pathOf('clip.mp4')] }],
    listAssets: [{}, () => ['library']],
    getAsset: [{ asset: clip }],
    getThumbnail: [{ asset: clip }],
    'listAssets, searched': [
      { search: 'no such' },
      ({ search }) => ['library', '--search', search],
      (client, input) => client.listAssets(input),
    ],
    deleteAsset: [async () => ({ asset: await used.copyOfClip(fresh()) })],
  };
}
