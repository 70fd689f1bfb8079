import { expect, test } from 'vitest';
import { defaultModels, withPinnedModels } from '../../domain/recipes/pins.ts';
import { filmOf, paid } from './scripted.ts';

test.each(['sfx', 'lipsync'])("a schedule's film keeps to the %s model that was approved", (skill) => {
  const approved = filmOf({ about: 'a fox', genre: 'story' }, paid).brief.models[skill];
  const models = [{ ...approved, id: 'newer' }, ...paid.catalogue.models];
  const pins = defaultModels(paid.catalogue, ['film.produce']);
  const chosen = (catalogue) => filmOf({ about: 'a fox', genre: 'story' }, { catalogue }).brief.models[skill]?.id;

  expect(chosen({ models, unavailable: {} })).toBe('newer');
  expect(chosen(withPinnedModels({ models, unavailable: {} }, pins))).toBe(approved.id);
  expect(chosen(withPinnedModels({ models, unavailable: { [approved.id]: 'It is down.' } }, pins))).toBeUndefined();
});
