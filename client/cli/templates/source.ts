import { basename } from 'node:path';
import { parseInput } from '../../../domain/input.ts';
import { refsFor } from '../../../domain/templates/filling.ts';
import { type SavedTemplate, SHIPPED, templateName } from '../../../domain/templates/saved.ts';
import type { Brand } from '../../../domain/workspaces/workspace.ts';
import { findShipped, templateFrom } from '../../../store/templates/shipped.ts';
import { readText } from '../input.ts';
import { withGreenlight } from '../session.ts';

/** A template to draw on this machine. Its refs, and its brand's logo and font, are paths or URLs. */
export interface TemplateSource {
  /** Reads a file afresh each time. */
  read(): Promise<SavedTemplate>;
  brand: Brand;
  /** The template's own file, if it has one. */
  path?: string;
}

/** What only the workspace knows: the brand, and with a name, that template. */
const fromWorkspace = (name?: string) =>
  withGreenlight({}, async (greenlight) => {
    const saved = name === undefined ? undefined : await greenlight.getTemplate({ template: name });
    const { logo, font, refs } = await greenlight.getTemplateFiles({ template: name, version: saved?.version });
    return {
      brand: { ...(await greenlight.getBrand({})), logo: logo?.path, font: font?.path },
      html: saved?.html,
      refs: Object.fromEntries(refs.map((ref) => [ref.name, ref.path])),
    };
  });

/** A file or a shipped template needs no service, unless the brand is asked for. */
export async function openSource(given: string, options: { brand?: boolean; ref?: string[] }): Promise<TemplateSource> {
  const isFile = /\.html?$|[/\\]/i.test(given);
  const name = isFile ? undefined : parseInput(templateName, given);
  const shipped = name === undefined || options.brand ? undefined : await findShipped(name);
  const isLocal = isFile ? !options.brand : shipped !== undefined;
  const { brand, html, refs } = isLocal ? { brand: {}, html: shipped?.html, refs: {} } : await fromWorkspace(name);
  const pictures = new Map(options.ref?.map((path) => [basename(path), path]));
  return {
    brand,
    path: isFile ? given : undefined,
    async read() {
      const template = await templateFrom({
        name: given,
        version: SHIPPED,
        html: html ?? (await readText(given)),
        refs,
      });
      return { ...template, refs: refsFor(template.slots, pictures, refs) };
    },
  };
}
