import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** The folders whose files take longest, roughly in that order. */
const SLOW = 'chaos upgrade runs stack console films purchases publishing cli server recipes render'.split(' ');

/** Slow files start first, so that none is left running alone at the end. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => {
      const index = SLOW.findIndex((folder) => moduleId.includes(`/test/${folder}/`));
      return index < 0 ? SLOW.length : index;
    };
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    setupFiles: 'test/support/each-file.ts',
    // Tests wait on conditions, so these only bound a hang. The longest take 30 s, and five times that on a busy machine.
    testTimeout: 300_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
    // The one more takes a core while another waits on a timer.
    maxWorkers: availableParallelism() + 1,
    // Loading and warming up the worker's code takes seconds, so a process serves file after file. A test must put back
    // whatever it changes in its process.
    isolate: false,
    sequence: { sequencer: SlowFirst },
  },
});
