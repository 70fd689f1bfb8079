import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type ChildNode, isText } from 'domhandler';
import { escapeAttribute, escapeText } from 'entities';
import { fontsFor } from '../../adapters/graphics/fonts.ts';
import { layOut } from '../../adapters/graphics/layout.ts';
import { FilledElement, fill, LINE_SEPARATOR } from '../../domain/templates/fill.ts';
import type { Graphic } from '../../domain/templates/graphic.ts';
import { sceneOf, styleOf } from '../../domain/templates/scene.ts';
import { fillText, slotValues } from '../../domain/templates/slots.ts';
import { parseTemplate } from '../../domain/templates/template.ts';
import { givenVariables } from '../../domain/templates/variables.ts';

/** Writes a graphic as a HyperFrames composition: its own markup and CSS, with its slots filled and its fonts beside it. */
export async function writeComposition(folder: string, graphic: Graphic, photo: string): Promise<void> {
  const template = parseTemplate(graphic.html);
  const values = slotValues(template.slots, graphic.values);
  const filled = (css: string) =>
    fillText(css, (slot) => values.get(slot) ?? '').replaceAll('sans-serif', '"Noto Sans"');
  await mkdir(folder, { recursive: true });
  await copyFile(photo, join(folder, 'photo.jpg'));

  const { fonts } = await fontsFor(sceneOf(graphic), { pathOf: async (file) => file });
  const faces = fonts.map(async ({ name, weight = 400, data, ...more }, index) => {
    await writeFile(join(folder, `${index}.ttf`), await data());
    const style = 'style' in more ? more.style : 'normal';
    return `@font-face { font-family: "${name}"; font-weight: ${weight}; font-style: ${style}; src: url(${index}.ttf) }`;
  });
  // A browser neither shrinks text to fit nor crops about faces, so it is given what the engine found.
  const [given, { scene }] = [sceneOf(graphic), await layOut(graphic, { pathOf: async () => photo }, { toDraw: true })];
  const fitted = scene.elements.flatMap((element) =>
    ['font-size', 'object-position'].flatMap((property) => {
      const value = styleOf(element, property);
      const isFound = value !== styleOf(given.elements[element.index] ?? element, property);
      return isFound ? `${element.tag}[data-line="${element.line}"] { ${property}: ${value} !important }` : [];
    }),
  );
  const css = [
    ...fitted,
    ...(await Promise.all(faces)),
    `html { font-family: "Noto Sans"; background: black; ${[...givenVariables(graphic)].map((each) => each.join(':')).join(';')} }`,
    // HyperFrames resets the body's padding, so an element inside it takes the body's rules.
    'the-page { display: block }',
    `html, body, the-page { margin: 0; width: ${graphic.width}px; height: ${graphic.height}px; overflow: hidden }`,
    ...Array.from(graphic.html.matchAll(/<style>(.*?)<\/style>/gs), ([, text = '']) =>
      filled(text).replace(/\bbody\b/g, 'the-page'),
    ),
  ];

  const composition = `data-composition-id="main" data-no-timeline data-start="0" data-duration="${graphic.seconds}"
    data-width="${graphic.width}" data-height="${graphic.height}"`;
  function markupOf(node: ChildNode): string {
    if (isText(node)) return escapeText(node.data).replaceAll(LINE_SEPARATOR, '<br>');
    if (!(node instanceof FilledElement)) return '';
    const { tag, svg, source, line } = node.markup;
    if (svg) return svg;
    const attributes = Object.entries({
      ...node.attribs,
      'data-line': String(line),
      ...(source && { src: 'photo.jpg' }),
    });
    const open = `${source ? 'img' : tag} ${attributes.map(([name, value]) => `${name}="${escapeAttribute(filled(value))}"`).join(' ')}`;
    if (source || tag === 'br') return `<${open}>`;
    const inside = node.children.map(markupOf).join('');
    if (tag === 'html')
      return `<${open}><head><meta charset="utf-8"><style>${css.join('\n')}</style></head>${inside}</html>`;
    if (tag === 'body') return `<body ${composition}><${open.replace('body', 'the-page')}>${inside}</the-page></body>`;
    return `<${open}>${inside}</${tag}>`;
  }
  await writeFile(join(folder, 'index.html'), `<!doctype html>${markupOf(fill(template, values, graphic.media))}`);
}
