import type { Activities } from '../activities/types.ts';
import { type Piece, WHOLE_FILM } from '../domain/films/progress.ts';
import { formatClock, type Range } from '../domain/time.ts';

// What Temporal's UI shows beside each activity. A summary holds numbers and our own words, never a user's.

export const nameOfPiece = ({ shot }: Pick<Piece, 'shot'>): string => (shot === WHOLE_FILM ? 'Film' : `Shot ${shot}`);

const ofStep =
  (does: string) =>
  ({ step }: { step: number }) =>
    `Step ${step}: ${does}`;

const ofPiece = (does: string) => (piece: Piece & { take?: number }) =>
  `${nameOfPiece(piece)}: ${does} ${piece.part}${piece.take ? `, take ${piece.take}` : ''}`;

const ofRange =
  (does: string) =>
  ({ start, end }: Range) =>
    `${does} ${formatClock(start)} to ${formatClock(end)}`;

export const SUMMARIES: { [Name in keyof Activities]: string | ((...input: Parameters<Activities[Name]>) => string) } =
  {
    planRun: 'Plan and rehearse',
    planRunInThread: 'Plan and rehearse, in a thread',
    askModelForPlan: 'Ask the language model for a plan',
    analyseMedia: ({ requests }) => `Analyse media: ${[...new Set(requests.map(({ kind }) => kind))].join(', ')}`,
    applySignal: ({ name }) => `Check and apply the ${name} signal`,
    applySignalInThread: 'Check and apply the approval of a large plan, in a thread',
    applyEditsInThread: 'Make many edits, in a thread',
    getNextAction: 'Read the record',
    returnToPlanning: 'Plan the steps that are left again',
    applyEdits: ({ steps }) => `Step${steps.length > 1 ? `s ${steps[0]} to` : ''} ${steps.at(-1)}: edit the project`,
    recordReply: ofStep('record the reply'),
    renderStep: ofStep('render'),
    completeRunIfDone: 'Complete the run',
    expireRun: 'Expire the run',
    abortRun: ({ fault }) => `Stop open purchases, and end the run as ${fault ? 'failed' : 'cancelled'}`,

    reservePurchases: ofStep('hold credits'),
    executePurchase: ({ summary }) => summary,
    settleAllCharges: "Settle unconfirmed charges from the providers' records",
    compareBills: "Compare the ledger with the providers' billing records",
    askProvider: "Check a provider's key, models and prices",
    askForVoices: "List a provider's voices",
    askModelForTemplate: 'Have the model write a template',
    askPlannerServer: "Check the planner's server",

    writeBoard: 'Film: write the storyboard',
    reviewBoard: 'Film: see whether the storyboard is approved',
    selectShots: 'Film: choose the next shots',
    rewriteSteeredShots: 'Film: rewrite the steered shots',
    previewScene: 'Film: render the first scene',
    reviewStage: 'Film: see whether it may go on from its stop',
    assembleCut: ({ cut }) => `Film: assemble and render video ${cut + 1}`,
    assembleFilm: 'Film: assemble and render',
    decidePieceAction: ofPiece('decide on'),
    reserveTake: ofPiece('hold credits for'),
    acceptDraft: ofPiece('accept the draft'),
    checkTake: ofPiece('check'),
    scoreTake: ofPiece('score'),
    recordFailedTake: ofPiece('record the failure of'),
    fitPhotoToCanvas: ofPiece('fit the photo as'),
    takeLastFrame: ofPiece('take the last frame of the shot before as'),
    prepareLipSync: ofPiece('lay out the lines for'),
    finishShot: (shot) => `${nameOfPiece(shot)}: encode`,

    createRowRuns: ({ firstRow }) => `Batch: create the runs from row ${firstRow + 1}`,
    finishBatchIfDone: 'Batch: see whether every row is done',
    deliverRow: ({ number }) => `Row ${number}: deliver its files`,
    renderAndDeliverRow: ({ number }) => `Row ${number}: render and deliver its files`,
    recordUndelivered: ({ number }) => `Row ${number}: record that it was not delivered`,
    closeDelivery: 'Batch: write the manifest',
    startOccurrence: "Start the schedule's run",

    renderPosts: ofStep('render the videos to post'),
    decidePostAction: ofStep('decide on the next post'),
    sendPost: 'Upload and post a video',

    exportFile: ({ format, spread }) => `${spread?.key ? 'Join the parts of' : 'Render'} a .${format} file`,
    encodeSegments: ofRange('Encode'),
    encodePreview: ({ track, wanted }) => `Preview the ${track} at ${formatClock(wanted.start)}`,
    measurePreviewLevels: 'Measure the levels of the sound',
    mixSound: 'Mix the sound',
    findFacesIn: ofRange('Find the faces in'),
    transcribeChunk: ofRange('Transcribe'),
    hearRequest: 'Transcribe a spoken request',
    speakReply: 'Speak a reply',
    sendWebhook: 'Send a webhook',
  };
