import * as access from './access.ts';
import { connectAccount, disconnectAccount, listAccounts } from './accounts.ts';
import { answerRuns, cancelRuns, retryRuns } from './bulk.ts';
import * as conversations from './conversations.ts';
import { answerQuestion, cancelRun, decide, steerRun } from './decisions.ts';
import { exportProject, exportRun, playProject, renderProject, renderRun } from './export.ts';
import { deleteFeedback, giveFeedback, listFeedback } from './feedback.ts';
import { exportContactSheet, getFilm } from './films.ts';
import {
  deleteDocument,
  getBrand,
  importDocuments,
  listDocuments,
  putDocument,
  searchKnowledge,
  setBrand,
} from './grounding.ts';
import { getAsset, importFiles, listAssets } from './library.ts';
import { getBrake, getCredits, grantCredits, listLedger, setBrake, setInstallationBrake, verify } from './money.ts';
import { installPlugin, listPlugins, removePlugin } from './plugins.ts';
import { editProject, getHistory, getProject, listProjects, restoreRevision } from './projects.ts';
import { addRecipe, getRecipe, getRowResults, listRecipes, saveRecipe } from './recipes.ts';
import { regenerateStep, retryRun, undoRun } from './redo.ts';
import { getReport, getSpending, listAudit } from './reports.ts';
import { addRule, approveAlways, listRules, revokeRule } from './rules.ts';
import { getRecord, getRun, listRuns, waitForRun } from './runs.ts';
import {
  backfillSchedule,
  createSchedule,
  deleteSchedule,
  getSchedule,
  listSchedules,
  pauseSchedule,
  triggerSchedule,
  updateSchedule,
} from './schedules.ts';
import { changeSettings, getSettings, listModels, putModel } from './settings.ts';
import { startRun } from './start.ts';
import { suggestRequests } from './suggestions.ts';
import * as tenancy from './tenancy.ts';
import { getThumbnail } from './thumbnails.ts';
import * as timelines from './timelines.ts';
import * as trace from './trace.ts';
import { readBack, saveReply, speakRequest } from './voice.ts';
import * as webhooks from './webhooks.ts';

/** Everything that a user can do. The SDK's methods are these, and the CLI calls them. */
export const OPERATIONS = {
  ...{ startRun, getRun, waitForRun, listRuns, getRecord },
  ...{ decide, answerQuestion, cancelRun, retryRun, regenerateStep, undoRun, exportRun },
  ...{ getProject, listProjects, getHistory, restoreRevision, editProject, exportProject },
  ...{ ...timelines, ...trace, getThumbnail, suggestRequests },
  ...{ getFilm, exportContactSheet },
  ...{ importFiles, getAsset, listAssets, renderRun, renderProject, playProject },
  ...{ cancelRuns, retryRuns, answerRuns, getReport, getSpending, listAudit },
  ...access,
  ...tenancy,
  ...webhooks,
  ...{ getCredits, grantCredits, listLedger, getBrake, setBrake, setInstallationBrake, verify },
  ...{ getBrand, setBrand, putDocument, importDocuments, listDocuments, deleteDocument, searchKnowledge },
  ...{ saveRecipe, addRecipe, getRecipe, listRecipes, getRowResults },
  ...{ createSchedule, updateSchedule, listSchedules, getSchedule, pauseSchedule, deleteSchedule },
  ...{ triggerSchedule, backfillSchedule, addRule, approveAlways, listRules, revokeRule },
  ...{ getSettings, changeSettings, listModels, putModel },
  ...{ connectAccount, listAccounts, disconnectAccount },
  ...{ steerRun, ...conversations, giveFeedback, listFeedback, deleteFeedback },
  ...{ listPlugins, installPlugin, removePlugin },
  ...{ speakRequest, readBack, saveReply },
};
