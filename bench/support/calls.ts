import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { NEON } from '../../test/plugins/neon.ts';
import { marker } from './workspace.ts';

const fresh = () => `n${randomUUID().slice(0, 8)}`;
const project = 'reel';
const HOOK = { url: 'http://127.0.0.1:9/hook', events: ['schedule.warning'], allowPrivate: true };

/**
 * For each operation: what makes its input, which is not timed, and the command that calls it, if one does.
 * `used` is a workspace from `usedWorkspace`.
 */
export function callsOn(used, platforms) {
  const { greenlight: user, kit, plan, finish, purchases, conversation, schedule, card, clip } = used;
  const carded = () => plan({ request: 'delete the last clip', project });
  const toApprove = async () => carded().then((run) => ({ run: run.id, planHash: run.plan.hash }));
  const toBuy = async () => plan({ steps: purchases }).then((run) => ({ run: run.id, planHash: run.plan.hash }));
  const finished = async (input) => ({ run: (await finish(input)).id });
  const small = () => finished({ steps: [marker('x')], media: [clip] });
  const cancelled = async () => {
    const { id: run } = await carded();
    await user.cancelRun({ run });
    await user.waitForRun({ run, untilEnded: true });
    return { run };
  };
  const aFork = async () => ({ conversation: (await user.forkConversation({ conversation })).id });
  const aSchedule = async () => ({ schedule: (await user.createSchedule(used.terms)).id });
  const aHook = async () => ({ webhook: (await user.createWebhook(HOOK)).id });
  const anAccount = () => ({ ...platforms.addAccount('youtube').credentials, name: fresh() });
  const aKey = () => ({ provider: 'fal', key: fresh() });
  const made = (make, pick) => async () => {
    const name = fresh();
    return pick(name, await make(name));
  };
  const out = (extension) => kit.pathOf(`${fresh()}.${extension}`);
  async function spoken() {
    const [project, subtitles] = [fresh(), out('srt')];
    await writeFile(subtitles, '1\n00:00:00,000 --> 00:00:01,000\nFresh bread.\n');
    const [{ id }] = await user.importFiles({ paths: [await kit.video(`${project}.mp4`), subtitles] });
    await user.putProject({ project, media: [id] });
    await user.transcribeProject({ project });
    return { project };
  }
  const stoppedFilm = () =>
    finished({
      steps: [{ tool: 'film.produce', input: { about: 'a fox', shots: 1, resolution: 72, stops: ['keyframes'] } }],
    });
  const everyRun = { filter: { open: true }, dryRun: true };

  return {
    startRun: [
      { request: 'delete the last clip', project, mode: 'plan' },
      ({ request }) => ['plan', request, '--project', project],
    ],
    waitForRun: [{ run: card.id }, ({ run }) => ['wait', run]],
    getRun: [{ run: card.id }, ({ run }) => ['show', run]],
    listRuns: [{ limit: 20 }, () => ['runs', '--limit', '20']],
    getRecord: [{ run: used.batch }, ({ run }) => ['record', run]],
    subscribeToRun: [{ run: card.id, workflowId: card.id, workflowRunId: used.cardExecution, token: 'bench' }],
    previewPlan: [{ run: card.id, planHash: card.plan.hash }],
    decide: [async () => ({ ...(await toApprove()), decision: 'deny' }), ({ run }) => ['deny', run]],
    approveAlways: [async () => ({ ...(await toBuy()), monthly: 1 })],
    answerQuestion: [
      () =>
        plan({ request: 'add a marker', project }).then(({ id, question }) => ({
          run: id,
          questionId: question.id,
          option: 1,
        })),
      ({ run }) => ['answer', run, '1'],
    ],
    steerRun: [
      async () => ({ run: (await carded()).id, text: 'and mute everything' }),
      ({ run, text }) => ['steer', run, text],
    ],
    cancelRun: [async () => ({ run: (await carded()).id }), ({ run }) => ['cancel', run]],
    retryRun: [cancelled, ({ run }) => ['retry', run]],
    regenerateStep: [
      async () => ({ ...(await finished({ steps: purchases })), step: 1 }),
      ({ run }) => ['regenerate', run, '1'],
    ],
    undoRun: [() => finished({ request: 'delete the last clip', project }), ({ run }) => ['undo', run]],
    cancelRuns: [everyRun],
    retryRuns: [{ filter: { status: 'cancelled' }, dryRun: true }],
    answerRuns: [{ ...everyRun, answer: '1' }],
    listChildRuns: [{ run: used.batch }],
    listJobs: [{ run: used.batch }],
    exportRun: [async () => ({ ...(await small()), out: out('otio') })],
    renderRun: [async () => ({ ...(await small()), format: 'otio' })],

    getProject: [{ project }, () => ['project', 'show', project]],
    getProjectHead: [{ project }],
    getTimeline: [{ project }],
    getTranscript: [spoken, ({ project }) => ['transcript', project]],
    transcribeProject: [spoken],
    searchTranscript: [async () => ({ ...(await spoken()), query: 'bread' })],
    correctTranscript: [async () => ({ ...(await spoken()), says: 'bread', text: 'rolls' })],
    formatTranscript: [async () => ({ ...(await spoken()), format: 'srt' })],
    exportTranscript: [async () => ({ ...(await spoken()), out: out('txt') })],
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
    playProject: [{ project: 'talk' }],
    previewProject: [{ project: 'talk', track: 'picture' }],
    suggestRequests: [{ project }],
    importFiles: [{ paths: [kit.pathOf('clip.mp4')] }],
    listAssets: [{}, () => ['library']],
    getAsset: [{ asset: clip }],
    getThumbnail: [{ asset: clip }],
    listFilms: [{}, () => ['film', 'list']],
    continueFilm: [async () => ({ ...(await stoppedFilm()), stage: 'keyframes' })],
    redoTake: [{ run: used.film, shot: 1 }],
    chooseTake: [{ run: used.film, shot: 1, take: 2 }],
    getFilm: [{ run: used.film }, ({ run }) => ['film', 'show', run]],
    exportContactSheet: [() => ({ run: used.film, out: out('png') })],

    listConversations: [{}, () => ['conversation', 'list']],
    getConversation: [{ conversation }, () => ['conversation', 'show', conversation]],
    searchConversations: [{ words: 'door' }, () => ['conversation', 'search', 'door']],
    startConversation: [{ project }, () => ['conversation', 'new', project]],
    forkConversation: [{ conversation }, () => ['conversation', 'fork', conversation]],
    compactConversation: [aFork, (input) => ['conversation', 'compact', input.conversation]],
    resetConversation: [async () => ({ ...(await aFork()), turn: 2 })],
    handOffConversation: [{ conversation }, () => ['conversation', 'handoff', conversation]],
    giveFeedback: [{ text: 'Too slow' }, ({ text }) => ['feedback', 'add', text]],
    listFeedback: [{}, () => ['feedback']],
    deleteFeedback: [
      made(
        (text) => user.giveFeedback({ text }),
        (_, { id }) => ({ feedback: id }),
      ),
    ],
    speakRequest: [{ audio: used.said, project: 'talk' }],
    readBack: [{ run: card.id }],
    saveReply: [() => ({ asset: used.said, out: out('wav') })],

    addRecipe: [{ yaml: used.yaml }],
    saveRecipe: [
      async () => ({ ...(await finished({ request: 'make it vertical' })), name: fresh() }),
      ({ run, name }) => ['recipe', 'save', run, '--name', name],
    ],
    getRecipe: [{ recipe: 'listen' }, () => ['recipe', 'show', 'listen']],
    listRecipes: [{}, () => ['recipe', 'list']],
    getRowResults: [{ run: used.batch }, ({ run }) => ['recipe', 'results', run]],
    renderRows: [async () => ({ ...(await small()), names: '{id}.otio' })],
    createSchedule: [used.terms],
    updateSchedule: [{ schedule, count: 1000 }, () => ['schedule', 'update', schedule, '--count', '1000']],
    getSchedule: [{ schedule }, () => ['schedule', 'show', schedule]],
    listSchedules: [{}, () => ['schedule', 'list']],
    pauseSchedule: [{ schedule, paused: false }, () => ['schedule', 'resume', schedule]],
    triggerSchedule: [{ schedule }, () => ['schedule', 'trigger', schedule]],
    backfillSchedule: [{ schedule, from: '2026-01-01T00:00:00Z' }],
    deleteSchedule: [aSchedule, (input) => ['schedule', 'delete', input.schedule]],
    addRule: [{ skill: 'music', monthly: 1 }],
    listRules: [{}, () => ['rules']],
    takeOverRule: [async () => ({ rule: (await user.addRule({ skill: 'music', monthly: 1 })).id })],
    revokeRule: [
      made(
        () => user.addRule({ skill: 'music', monthly: 1 }),
        (_, { id }) => ({ rule: id }),
      ),
    ],

    getCredits: [{}, () => ['credits']],
    grantCredits: [{ credits: 1 }, () => ['credits', 'grant', '1']],
    listLedger: [{}, () => ['credits', 'ledger']],
    getBrake: [{}],
    setBrake: [{ paused: false }, () => ['spend', 'resume']],
    setInstallationBrake: [{ paused: false }],
    checkProvider: [{ provider: 'draft' }, () => ['provider', 'check', 'draft']],
    checkPlanner: [{}],
    buyTrialJob: [{ model: 'draft/image', budget: 100 }],
    listVoices: [{ provider: 'instant' }, () => ['provider', 'voices', 'instant']],
    getReport: [{}, () => ['report']],
    getSpending: [{}, () => ['spending']],
    listAudit: [{}, () => ['audit']],
    verify: [{}, () => ['verify']],

    getSettings: [{}, () => ['settings']],
    changeSettings: [{ posture: 'guided' }, () => ['settings', 'set', 'posture', 'guided']],
    listModels: [{}, () => ['models']],
    putModel: [
      { model: { id: 'instant/image', provider: 'instant', skill: 'image', price: { micros: 1, per: 'item' } } },
    ],
    getBrand: [{}, () => ['brand']],
    setBrand: [{ name: 'Bakery' }, () => ['brand', 'set', '--name', 'Bakery']],
    putCharacter: [{ name: 'Maya', look: 'A red scarf' }, () => ['cast', 'set', 'Maya', '--look', 'A red scarf']],
    listCharacters: [{}, () => ['cast']],
    putPlace: [{ name: 'Bakery', look: 'Blue tiles' }, () => ['places', 'set', 'Bakery', '--look', 'Blue tiles']],
    listPlaces: [{}, () => ['places']],
    listFilmVoices: [{}, () => ['voices']],
    previewVoice: [{ voice: 'Sal', model: 'draft/voice' }],
    putDocument: [{ name: 'hours', text: 'We open at six.' }],
    importDocuments: [{ paths: [kit.pathOf('note.md')] }, ({ paths }) => ['knowledge', 'add', ...paths]],
    listDocuments: [{}, () => ['knowledge']],
    searchKnowledge: [{ words: 'sourdough' }, () => ['knowledge', 'search', 'sourdough']],
    deleteCharacter: [
      made(
        (name) => user.putCharacter({ name }),
        (name) => ({ name }),
      ),
    ],
    deletePlace: [
      made(
        (name) => user.putPlace({ name }),
        (name) => ({ name }),
      ),
    ],
    deleteDocument: [
      made(
        (name) => user.putDocument({ name, text: 'Brief.' }),
        (name) => ({ name }),
      ),
    ],
    connectAccount: [anAccount],
    listAccounts: [{}, () => ['account', 'list']],
    disconnectAccount: [
      made(
        (name) => user.connectAccount({ ...anAccount(), name }),
        (name) => ({ platform: 'youtube', name }),
      ),
    ],
    // Nothing is bought between these, and the last leaves no key connected.
    connectProvider: [aKey],
    listProviders: [{}, () => ['provider']],
    limitProvider: [{ provider: 'fal', jobsAtOnce: 2 }, () => ['provider', 'limit', 'fal', '--jobs', '2']],
    disconnectProvider: [
      made(
        () => user.connectProvider(aKey()),
        () => ({ provider: 'fal' }),
      ),
    ],
    installPlugin: [{ pack: NEON }],
    listPlugins: [{}, () => ['plugin', 'list']],
    removePlugin: [
      made(
        (name) => user.installPlugin({ pack: { ...NEON, name } }),
        (name) => ({ name }),
      ),
    ],

    addTemplate: [() => ({ name: fresh(), html: '<h1>{{name}}</h1>' })],
    listTemplates: [{}, () => ['template', 'list']],
    getTemplate: [{ template: 'quote' }, () => ['template', 'show', 'quote']],
    getTemplateFiles: [{}],
    drawTemplate: [{ template: 'quote' }],
    getPlanStills: [{ run: card.id, planHash: card.plan.hash }],
    removeTemplate: [
      made(
        (name) => user.addTemplate({ name, html: '<h1>{{name}}</h1>' }),
        (template) => ({ template }),
      ),
    ],

    getMe: [{}],
    createKey: [{ role: 'viewer' }, () => ['key', 'create', '--role', 'viewer']],
    listKeys: [{}, () => ['key', 'list']],
    revokeKey: [
      made(
        () => user.createKey({ role: 'viewer' }),
        (_, { id }) => ({ keyId: id }),
      ),
    ],
    createSignInLink: [{}, () => ['member', 'link']],
    putMember: [() => ({ member: fresh(), role: 'viewer' })],
    listMembers: [{}, () => ['member', 'list']],
    removeMember: [
      made(
        (member) => user.putMember({ member, role: 'viewer' }),
        (member) => ({ member }),
      ),
    ],
    putWorkspace: [() => ({ workspace: fresh() }), ({ workspace }) => ['workspace', 'create', workspace]],
    listWorkspaces: [{}, () => ['workspace', 'list']],
    eraseWorkspace: [
      made(
        (workspace) => user.putWorkspace({ workspace }),
        (workspace) => ({ workspace }),
      ),
    ],
    deleteWebhook: [aHook],
    createWebhook: [HOOK],
    listWebhooks: [{}, () => ['webhook', 'list']],
    listDeliveries: [async () => ({ webhook: (await user.listWebhooks())[0].id })],
  };
}
