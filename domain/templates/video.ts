/** The shapes that every template adapts to, at full size. */
export const TEMPLATE_SHAPES = {
  '9:16': { width: 1080, height: 1920 },
  '1:1': { width: 1080, height: 1080 },
  '16:9': { width: 1920, height: 1080 },
};
export type TemplateShape = keyof typeof TEMPLATE_SHAPES;

/** The steps that make a new project of one template, and render it in each of some shapes. */
export const videoSteps = (template: string, slots: Record<string, string>, shapes: string, first: TemplateShape) => [
  { tool: 'timeline.resize', input: TEMPLATE_SHAPES[first] },
  { tool: 'timeline.template', input: { template, slots, overlay: false } },
  { tool: 'export.render', input: { shapes } },
];

/** The slot of a template's recipe that holds the shapes. */
export const SHAPES_SLOT = 'video_shapes';
