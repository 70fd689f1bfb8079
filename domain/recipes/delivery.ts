import type { OutPattern } from './naming.ts';

/** Where a batch's files go. It is checked against who asked when the batch or its schedule is made. */
export interface Delivery extends OutPattern {
  recipe: string;
}

export interface ManifestEntry {
  id: string;
  /** Of the row's run, or `delivered`. */
  status: string;
  run: string | null;
  problem: string | null;
  /** Named from the manifest's folder. */
  files: { name: string; shape: string; sha256: string }[];
}

/** A stored file's key is its hash and its extension. */
export const hashOfFile = (file: string): string => file.replace(/\..*/, '');

export const manifestName = (recipe: string): string => `${recipe}.manifest.json`;

export const manifestText = (
  about: { recipe: string; run: string; schedule?: string },
  rows: ManifestEntry[],
): string => `${JSON.stringify({ ...about, rows }, null, 2)}\n`;
