import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { workspaceSummary } from '../../adapters/llm/workspace-summary.ts';
import { toSeconds } from '../../domain/time.ts';
import { valueAt } from '../../domain/timeline/keyframes.ts';
import { durationOf, endOf, itemsOf, timeline as timelineShape } from '../../domain/timeline/timeline.ts';
import { pack } from '../../domain/tools/plugins/pack.ts';
import { verifyPack } from '../../domain/tools/plugins/signing.ts';
import { ask, contextOf, itemOf } from '../support/rehearsal.ts';
import { NEON, signedByNewKey } from './neon.ts';

const designed = ({ after }) => itemsOf(after).filter((item) => item.style?.design);
const spans = (outcome) => designed(outcome).map((item) => [item.text, toSeconds(item.start), toSeconds(endOf(item))]);
const END = toSeconds(durationOf(contextOf('').timeline));

function workspaceWith(settings, ...packs) {
  const { workspace } = contextOf('');
  return {
    workspace: { ...workspace, settings: { ...workspace.settings, ...settings }, plugins: packs.map(verifyPack) },
  };
}

test('the published JSON Schema is that of the code', async () => {
  const schema = z.toJSONSchema(pack, { io: 'input' });
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot('../../plugins/plugin.schema.json');
});

test.each([
  ["Finish with a 'Book now' call to action", [['Book now', END - 4, END]]],
  ['add a call-to-action button saying Book now', [['Book now', END - 4, END]]],
  ['put a CTA saying "Go" at 2 seconds for 1 second', [['Go', 2, 3]]],
  ['add a lower third for "Ada" as "Head baker"', [['Ada\nHead baker', 0, 5]]],
  ['add an end card', [['Thanks for watching', END - 0.4, END + 3.6]]],
  [
    'end with a 2 second countdown',
    [
      ['2', END - 2, END - 1],
      ['1', END - 1, END],
    ],
  ],
])('%s', (request, expected) => {
  const outcome = ask(request);
  expect(spans(outcome)).toEqual(expected);
  expect(timelineShape.parse(outcome.after)).toEqual(outcome.after);
});

test('an overlay with nothing to say is asked about, and a line that it has no place for is refused', () => {
  expect(ask('add a call to action').question.text).toContain('What should it say?');
  expect(ask('add a lower third for "Ada" with a button "Go"').blockers.join()).toContain('no place');
});

test('an overlay is an ordinary item, which later requests can name', () => {
  const { after: timeline } = ask("finish with a 'Book now' call to action");
  expect(designed(ask('delete the call to action', { timeline }))).toEqual([]);
});

test("an overlay takes the brand's colour, with ink that can be read on it", () => {
  const [{ style }] = designed(ask('add a "Go" cta', workspaceWith({ brand: { colours: ['#102060'] } })));
  expect(style.design.rows).toMatchObject([{ colour: '#ffffff', panel: { colour: '#102060' } }]);
});

test.each([
  [['#102060', '#f6e7cb'], '#f6e7cb'],
  [['#102060'], '#ffffff'],
])('of the brand colours %j, one that would be lost on a dark panel is passed over', (colours, edge) => {
  const [{ style }] = designed(ask("add a lower third for 'Ada'", workspaceWith({ brand: { colours } })));
  expect(style.design.panel.edge).toBe(edge);
});

test('an overlay rests above the captions that show with it', () => {
  const { timeline } = contextOf('');
  const caption = { ...itemOf('Hello', 1, 2), style: { role: 'caption', position: 'bottom' } };
  const captioned = {
    ...timeline,
    tracks: [...timeline.tracks, { id: 'cc', kind: 'text', name: 'cc', items: [caption] }],
  };
  const restOn = (given) => valueAt(designed(ask('add a lower third for "Ada"', { timeline: given }))[0], 'y', 1e9);
  expect([restOn(timeline), restOn(captioned)]).toEqual([0, -0.16]);
});

describe('a signature', () => {
  const { pack: signed, signer } = signedByNewKey(NEON);

  test('holds whatever the order of keys', () => {
    expect(verifyPack(Object.fromEntries(Object.entries(signed).reverse())).signer).toBe(signer);
  });

  test.each([
    ['a changed value', { accent: '#ff00ab' }],
    ['a removed part', { looks: undefined }],
    ['a default spelt out', { motions: {} }],
    ["another's key", { signature: { ...signed.signature, key: signedByNewKey(NEON).signer } }],
  ])('fails after %s', (_, change) => {
    expect(() => verifyPack({ ...signed, ...change })).toThrow('changed after it was signed');
  });
});

const withRow = (fields) => ({
  overlays: { one: { ...NEON.overlays['sale-badge'], rows: [{ slot: 'text', size: 0.1, ...fields }] } },
});

test.each([
  [{ script: 'rm -rf' }, 'script'],
  [{ accent: "red'}{\\p1" }, 'accent'],
  [{ description: 'a\0b' }, 'description'],
  [{ overlays: { one: { ...NEON.overlays['sale-badge'], motion: 'constructor' } } }, 'overlays.one.motion'],
  [withRow({}), 'overlays.one.rows.0.colour: Required'],
  [withRow({ colour: 7 }), /colour: It fits none of its forms .*expected string.*"onAccent"/],
  [{ description: 'a'.repeat(300_000) }, 'over the limit'],
])('a malformed pack is refused, with the place (%#)', (change, place) => {
  expect(() => verifyPack({ ...NEON, ...change })).toThrow(place);
});

describe('the policy', () => {
  const trusted = signedByNewKey(NEON);
  const PACKS = { unsigned: NEON, trusted: trusted.pack, 'signed by a stranger': signedByNewKey(NEON).pack };

  test.each([
    ['official', 'trusted', 'is not official'],
    ['signed', 'unsigned', 'is not signed'],
    ['signed', 'signed by a stranger', 'not trusted'],
    ['signed', 'trusted', undefined],
    ['any', 'unsigned', undefined],
  ])('%s, on a pack that is %s', (pluginPolicy, kind, reason) => {
    const given = workspaceWith({ pluginPolicy, trustedSigners: [trusted.signer] }, PACKS[kind]);
    for (const request of ['add a sale badge saying "50% off"', 'give it the midnight look', 'use the neon look']) {
      expect(ask(request, given).blockers).toEqual(reason ? [expect.stringContaining(reason)] : []);
    }
    expect(JSON.stringify(workspaceSummary(contextOf('', given), [])).includes('neon')).toBe(!reason);
  });

  test('lets no pack take over an official name', () => {
    const given = workspaceWith({ pluginPolicy: 'any' }, NEON);
    expect(ask('add a "Go" call to action', given).changes[0]).toContain('greenlight/call-to-action');
    expect(ask('add a neon call to action saying "Go"', given).changes[0]).toContain('neon/call-to-action');
  });

  test('cannot be changed by a request, and a plugin that is not there is named', () => {
    expect(ask('set the plugin policy to any').runnable).toBe(false);
    expect(ask('use the sparkle plugin').blockers.join()).toContain('No plugin has');
  });
});
