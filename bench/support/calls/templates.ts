import { writeFile } from 'node:fs/promises';
import { workbookOf } from '../../../test/support/workbook.ts';
import { fresh, made, toCard } from './inputs.ts';

export const needs = ['templates'];

export const pages = () => ({ templates: ['/templates'], template: ['/templates/menu'] });

export function calls(used) {
  const { greenlight: user, size, out } = used;
  const [template, recipe] = ['product-promo', 'product-promo'];
  /** No two tables share a row, so nothing is remembered from the one before. */
  function table(length = size.feedRows) {
    const range = fresh();
    const rows = Array.from({ length }, (_, row) => [`${row}`, `Loaf ${range} ${row}`, `$${row}.99`]);
    return [['id', 'name', 'price'], ...rows];
  }
  const csv = (rows?: number) => table(rows).join('\n');
  async function workbook() {
    const feed = out('xlsx');
    await writeFile(feed, workbookOf(table()));
    return feed;
  }
  let card;
  const terms = { recipe, cron: '0 3 1 1 *', budget: 5, monthly: 90, each: 'all' };

  return {
    addTemplate: [() => ({ name: fresh(), html: used.menu })],
    listTemplates: [{}, () => ['template', 'list']],
    getTemplate: [{ template: 'menu' }, () => ['template', 'show', 'menu']],
    getTemplateFiles: [{}],
    drawTemplate: [
      () => ({ template: 'menu', slots: { name: fresh() } }),
      () => ['template', 'render', 'menu', '--brand', '--size', '540x960', '--out', out('png')],
    ],
    previewTemplateRows: [() => ({ template, rows: csv() })],
    saveTemplateRecipe: [{ template }],
    'plan a feed': [() => ({ recipe, rows: csv(size.templateRows) }), undefined, toCard],
    getPlanStills: [
      async () => {
        card ??= await used.plan({ request: undefined, recipe, rows: csv(size.templateRows) });
        return { run: card.id, planHash: card.plan.hash };
      },
    ],
    // Only direct access may name a file.
    'schedule an XLSX feed': [
      async () => ({ ...terms, feed: await workbook() }),
      undefined,
      (client, input) => client.createSchedule(input),
      { local: true },
    ],
    removeTemplate: [
      made(
        (name) => user.addTemplate({ name, html: '<h1>{{name}}</h1>' }),
        (template) => ({ template }),
      ),
    ],
  };
}
