import { expect, test } from 'vitest';
import { toolsPage } from './tools-page.ts';

test('the tools page says what the tool table says', async () => {
  await expect(toolsPage()).toMatchFileSnapshot('../../docs/tools.md');
});
