import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.ts';

const FILES = ['console', 'conversation', 'work', 'cast', 'paid-jobs'];

export default defineConfig({
  test: {
    ...usual.test,
    include: FILES.map((name) => `test/console/${name}.test.ts`),
    env: { TEST_BROWSER: 'firefox' },
    maxWorkers: 2,
    reporters: ['verbose'],
  },
});
