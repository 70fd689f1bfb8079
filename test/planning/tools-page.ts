import { jsonSchemaOf } from '../../adapters/llm/strict-schema.ts';
import { fieldsOf, KINDS, referenceForms, WORDS_FIELDS } from '../../adapters/llm/tool-manual.ts';
import { TOOLS } from '../../domain/tools/table.ts';

const code = (text: string) => `\`${text.replaceAll('|', '\\|')}\``;
const table = (head: string[], rows: string[][]) =>
  [head, head.map(() => '---')].concat(rows).map((cells) => `| ${cells.join(' | ')} |`);

const rowOf = ({ name, required, type, about }) => [code(name + (required ? '' : '?')), code(type), about];

const WORDS = [
  '',
  '`Words` [point at speech](transcripts.md#pointing-at-words), and can stand for any time:',
  '',
  ...table(['Field', 'Type', 'Notes'], WORDS_FIELDS.map(rowOf)),
];

const INTRODUCTION = `# Tools

Every step of a plan is a call to one of these tools. This page is generated from the tool table; after changing a tool,
refresh it with \`npx vitest run test/planning/tools-page.test.ts -u\`.

Times are in seconds, and each edit snaps them to the project's frames. Shortening or deleting a clip on the main track
closes the gap on every track. A tool's risk decides who must approve it. Each example is a request that the
[offline planner](planning.md) understands.

## Pointing at items and media

A \`Source\` is \`{ asset: ID }\` for library media, or \`{ step: N }\` for what an earlier step makes. A \`Reference\` is one of:
`;

/** docs/tools.md, as the table has it now. */
export function toolsPage(): string {
  const sections = [...TOOLS.values()].flatMap(({ name, description, risk, input, examples }) => {
    const rows = fieldsOf(jsonSchemaOf(input)).map(rowOf);
    return [
      ...['', `## ${name}`, '', `${description} Risk: ${risk}.`, ''],
      ...(rows.length ? [...table(['Input', 'Type', 'Notes'], rows), ''] : []),
      ...examples.map((example) => `- \`${example}\``),
    ];
  });
  const forms = table(
    ['Reference', 'Notes'],
    referenceForms().map(({ form, about }) => [code(form), about]),
  );
  return [INTRODUCTION, ...forms, '', `\`Kind\` is \`${KINDS.type}\`: ${KINDS.about}.`, ...WORDS, ...sections, ''].join(
    '\n',
  );
}
