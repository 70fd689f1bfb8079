import type { Command } from 'commander';
import { count, quoted } from '../../../domain/words.ts';
import { globalOptions, subcommand } from '../options.ts';
import { bold, table, yellow } from '../output.ts';
import { printOperation } from '../session.ts';

export function addKnowledgeCommands(program: Command): void {
  const knowledge = program
    .command('knowledge')
    .description('list, add, search or remove the documents that the model planner draws on')
    .action(() =>
      printOperation('listDocuments', {}, (documents) =>
        table(
          ['DOCUMENT', 'CHARACTERS', 'PASSAGES'],
          documents.map(({ name, characters, passages }) => [name, characters, passages]),
          'There are no documents. Try `greenlight knowledge add FILE.md`.',
        ),
      ),
    );

  knowledge
    .command('add <file...>')
    .description('add Markdown or text files; one with the name of an earlier one replaces it')
    .action((paths) =>
      printOperation('importDocuments', { paths, encoding: globalOptions.encoding }, (saved) =>
        saved.flatMap(({ name, passages, warning }) => [
          `Saved ${quoted(name)}: ${count(passages, 'passage')}.`,
          ...(warning ? [`${yellow('Warning:')} ${warning}`] : []),
        ]),
      ),
    );

  knowledge
    .command('search <words>')
    .description('show the passages that a request with these words would be planned with')
    .action((words) =>
      printOperation('searchKnowledge', { words }, (found) =>
        found.length
          ? found.flatMap(({ document, heading, text }) => [
              bold([document, heading].filter(Boolean).join(': ')),
              text,
              '',
            ])
          : ['No passage matches.'],
      ),
    );

  subcommand(knowledge, 'remove <name>', 'delete a document').action((name) =>
    printOperation('deleteDocument', { name }, () => [`Deleted ${quoted(name)}.`]),
  );
}
