import { Command, CommanderError } from 'commander';
import { addConversationCommands } from './conversations/conversations.ts';
import { addVoiceCommands } from './conversations/voice.ts';
import { addFilmCommands } from './films/films.ts';
import { addMcpCommand } from './mcp.ts';
import { addGlobalOptions } from './options.ts';
import { reportError } from './output.ts';
import { addProjectCommands } from './projects/projects.ts';
import { addRenderCommands } from './projects/renders.ts';
import { addTranscriptCommand } from './projects/transcript.ts';
import { addAccountCommands } from './publishing/accounts.ts';
import { addCreditCommands } from './purchases/credits.ts';
import { addProviderCommands } from './purchases/providers.ts';
import { addRecipeCommands } from './recipes/recipes.ts';
import { addScheduleCommands } from './recipes/schedules.ts';
import { addRunCommands } from './runs/runs.ts';
import { addStackCommands } from './stack.ts';
import { addTemplateCommands } from './templates/templates.ts';
import { addAccessCommands } from './workspaces/access.ts';
import { addBrandCommands } from './workspaces/brand.ts';
import { addCastCommands } from './workspaces/cast.ts';
import { addKnowledgeCommands } from './workspaces/knowledge.ts';
import { addPluginCommands } from './workspaces/plugins.ts';
import { addReportCommands } from './workspaces/reports.ts';
import { addRuleCommands } from './workspaces/rules.ts';
import { addSettingsCommands } from './workspaces/settings.ts';
import { addWebhookCommands } from './workspaces/webhooks.ts';
import { addWorkspaceCommands } from './workspaces/workspaces.ts';

const EXAMPLES = `
Examples:
  greenlight run "make a 20-second trailer for our new bakery" --yes --confirm --out trailer.mp4
  greenlight run "cut the silences and make it vertical" --media talk.mp4 --project talk
  greenlight plan "delete the last clip" --project talk
  greenlight undo RUN

Exit status: 0 done; 1 failed, refused or not runnable; 2 bad usage or input; 3 waiting for a person.`;

const program = new Command('greenlight')
  .description('Ask for video work in plain language, approve a rehearsed and priced plan, and it runs to its end.')
  .option('--json', 'print one JSON value, and everything else on standard error')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: () => {} })
  .addHelpText('after', EXAMPLES)
  .exitOverride();

addGlobalOptions(program);
addRunCommands(program.commandsGroup('Runs:'));
addConversationCommands(program.commandsGroup('Conversations:'));
addVoiceCommands(program.commandsGroup('Runs:'));
addProjectCommands(program.commandsGroup('Projects:'));
addTranscriptCommand(program);
addRenderCommands(program);
addFilmCommands(program.commandsGroup('Projects:'));
addTemplateCommands(program);
addRecipeCommands(program.commandsGroup('Unattended work:'));
addScheduleCommands(program);
addRuleCommands(program);
addCreditCommands(program.commandsGroup('Money:'));
addReportCommands(program);
addSettingsCommands(program.commandsGroup('Workspace:'));
addBrandCommands(program);
addCastCommands(program);
addKnowledgeCommands(program);
addProviderCommands(program);
addAccountCommands(program);
addPluginCommands(program);
addAccessCommands(program.commandsGroup('Access:'));
addWorkspaceCommands(program);
addWebhookCommands(program);
addMcpCommand(program);
addStackCommands(program.commandsGroup('The stack:'));

// These commands list or show with no subcommand. People who know `project list` add the word anyway, so it is dropped.
const [group = '', word = ''] = process.argv.slice(2);
if (
  /^(runs|rules|models|library|knowledge|feedback|brand|cast|places|voices|settings|credits)$/.test(group) &&
  /^(list|show)$/.test(word)
) {
  process.argv.splice(3, 1);
}

// `greenlight runs | head` closes the pipe, and that is no error.
process.stdout.on('error', () => process.exit());

await program.parseAsync().catch((error) => {
  if (!(error instanceof CommanderError && error.exitCode === 0)) reportError(error);
});
