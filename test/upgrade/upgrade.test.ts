import { describe, expect, test } from 'vitest';
import { packageFolder } from '../../stack/paths.ts';
import { checkUpgrade } from './checks.ts';
import { loadFixture, migrationDigests, readManifest } from './fixture.ts';
import { RELEASES } from './releases.ts';

describe.each(RELEASES)('a home recorded from $commit', ({ format }) => {
  test('the migrations that it was made with have not been edited', async () => {
    const released = Object.entries((await readManifest(format)).migrations);
    expect(Object.entries(await migrationDigests(packageFolder)).slice(0, released.length)).toEqual(released);
  });

  describe('once upgraded', () => checkUpgrade(() => loadFixture(format)));
});
