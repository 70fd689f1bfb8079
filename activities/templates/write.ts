import { Context } from '@temporalio/activity';
import { languageModel } from '../../adapters/llm/ask.ts';
import { writeWithModel } from '../../adapters/llm/template-writer.ts';
import { Refusal } from '../../domain/errors.ts';
import { refsFor } from '../../domain/templates/filling.ts';
import { SHIPPED } from '../../domain/templates/saved.ts';
import { languageReference, templateFrom } from '../../store/templates/shipped.ts';
import { getTemplate } from '../../store/templates/templates.ts';
import { recordTokens } from '../../store/workspaces/reports.ts';
import { settingsOf } from '../../store/workspaces/workspaces.ts';
import type { Services } from '../services.ts';

type WritingJob = { workspace: string; description: string; from?: { name: string; version: number } };

/** Resolves to a template's HTML, and the ids of the pictures that it keeps from the one that it was made from. */
export async function askModelForTemplate({ db, env }: Services, { workspace, description, from }: WritingJob) {
  const model = languageModel(env);
  if (!model)
    throw new Refusal(
      'configuration',
      'Writing a template needs a language model. Set OPENAI_API_KEY or OPENAI_BASE_URL.',
    );
  const base = from && (await getTemplate(db, workspace, from));
  async function read(html: string) {
    const template = await templateFrom({ name: '', version: SHIPPED, html, refs: {} });
    return { ...template, refs: refsFor(template.slots, new Map(), base?.refs) };
  }
  const { tryTemplate } = await import('../../adapters/graphics/check.ts');
  const { html, usage } = await writeWithModel(model, {
    description,
    brand: (await settingsOf(db, workspace)).brand,
    language: await languageReference(),
    base: base?.html,
    check: async (written) => tryTemplate(await read(written)),
    onUsage: (used) => recordTokens(db, workspace, { ...used, role: 'designer' }),
    signal: Context.current().cancellationSignal,
  });
  const refs = [...new Set(Object.values((await read(html)).refs))];
  return { html, refs, tokens: { input: usage.inputTokens, output: usage.outputTokens } };
}
