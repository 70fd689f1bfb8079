import { z } from 'zod';
import { Refusal } from '../errors.ts';
import { quoted } from '../words.ts';
import type { TemplateSlot } from './slots.ts';

export const templateName = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{N} ._-]{0,79}$/u,
    'A template is named with up to 80 letters, digits, spaces, dots and dashes',
  )
  // "Price drop" and "price_drop" are price-drop.
  .overwrite((name) => name.replace(/[ _]+/g, '-'));

/** The version of a template that comes with Greenlight. A workspace's own count from 1. */
export const SHIPPED = 0;
export const templateVersion = z.int32().min(SHIPPED);

/** What parsing a template tells. Tools read this, so that only the loading of a template needs a parser. */
export interface TemplateFacts {
  title?: string;
  description?: string;
  seconds: number;
  overlay: boolean;
  slots: TemplateSlot[];
}

export const factsOf = ({ title, description, seconds, overlay, slots }: TemplateFacts): TemplateFacts => ({
  title,
  description,
  seconds,
  overlay,
  slots,
});

export interface SavedTemplate extends TemplateFacts {
  name: string;
  version: number;
  html: string;
  /** The asset id of each fixed picture, by the file name that its `src` gives. */
  refs: Record<string, string>;
  /** Of its HTML and its refs. */
  hash: string;
}

export type TemplateSummary = Omit<SavedTemplate, 'html' | 'hash'>;

/** A template by name, at its newest version unless one is given; or the HTML that an item holds. */
export type TemplateRequest = { name: string; version?: number } | { html: string };

export const templateKey = (wanted: TemplateRequest): string =>
  'html' in wanted ? wanted.html : `${wanted.name}@${wanted.version ?? 'newest'}`;

/** A `src` that is a file's name, and not a slot that someone fills. */
export const isFixedPicture = ({ name }: Pick<TemplateSlot, 'name'>): boolean => name.includes('.');

export const describeVersion = (version: number): string =>
  version === SHIPPED ? 'the shipped version' : `version ${version}`;

export const noSuchTemplate = (name: string, version?: number): Refusal =>
  new Refusal(
    'not_found',
    `There is no template ${quoted(name)}${version ? ` at version ${version}` : ''}. \`greenlight template list\` lists them.`,
  );
