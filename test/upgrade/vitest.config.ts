import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.ts';

// Each home has a stack of its own, so the shared one is not started.
export default defineConfig({
  test: { ...usual.test, include: ['test/upgrade/from-release.ts'], globalSetup: [], reporters: ['verbose'] },
});
