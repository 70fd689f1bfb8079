import { createRequire } from 'node:module';

/** The path of a font, icon or model file that scripts/vendor.mjs put in dist/vendor. package.json maps `#vendor`. */
export const vendorFile = (name: string): string => createRequire(import.meta.url).resolve(`#vendor/${name}`);
