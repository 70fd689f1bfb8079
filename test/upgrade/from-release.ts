// Run by main.ts, which names the built release in UPGRADE_FROM.
import { describe } from 'vitest';
import { openHome } from '../support/stack.ts';
import { checkUpgrade } from './checks.ts';
import { startDoubles } from './doubles.ts';
import { writeHome } from './scenario.ts';

describe.each([
  { state: 'stopped with `greenlight down`', live: false },
  { state: 'still running', live: true },
])('a home whose released stack is $state', ({ live }) =>
  checkUpgrade(async () => {
    const doubles = await startDoubles();
    const home = await openHome(doubles.env);
    try {
      return { home, doubles, facts: await writeHome(process.env.UPGRADE_FROM, home, doubles, { live }) };
    } catch (error) {
      await Promise.all([home.close(), doubles.close()]);
      throw error;
    }
  }),
);
