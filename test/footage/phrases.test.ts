import { expect, test } from 'vitest';
import { proposeOffline } from '../../domain/offline-planner/planner.ts';
import { contextOf } from '../support/rehearsal.ts';

function callsFor(request) {
  const { options, blockers } = proposeOffline(contextOf(request));
  return blockers.length
    ? blockers.map(({ text }) => text)
    : options[0].steps.map(({ tool, input }) => ({ tool, ...input }));
}

const [silences, captions, reframe, shorts] = ['silences', 'captions', 'reframe', 'shorts'].map(
  (name) =>
    (input = {}) => ({ tool: `footage.${name}`, ...input }),
);

test.each([
  ['Take out the pauses, caption it and give me 3 vertical shorts', silences(), captions(), shorts({ count: 3 })],
  ['get rid of all the awkward silences in the video', silences()],
  ['cut out pauses longer than 2 seconds', silences({ minSeconds: 2 })],
  ['remove the dead air from the last clip', silences({ target: { by: 'position', from: -1 } })],
  ["remove the gaps where nobody's talking", silences()],
  ['jump cut the pauses out', silences()],
  ['lose the silent gaps', silences()],
  ['slap some captions on it', captions()],
  ['tighten it up', silences()],
  ['add subtitles', captions()],
  ['burn in big yellow captions at the top', captions({ size: 1.3, colour: '#fdd835', position: 'top' })],
  ['caption the first clip', captions({ target: { by: 'position', from: 1 } })],
  ['can you subtitle this please', captions()],
  ['reframe for TikTok', reframe({ aspect: '9:16' })],
  ['make it vertical and keep me in frame', reframe({ aspect: '9:16' })],
  ['crop to 1:1 following the speaker', reframe({ aspect: '1:1' })],
  ['make a short', shorts({ count: 1 })],
  ['make a 30-second short from this', shorts({ count: 1, seconds: 30 })],
  ['turn this into five captioned reels under 45 seconds', shorts({ count: 5, captions: true, maxSeconds: 45 })],
  ['pull out three 20 second clips for TikTok', shorts({ count: 3, seconds: 20 })],
  ['I need 4 YouTube shorts without captions', shorts({ count: 4, captions: false })],
  ['find the 3 best moments and make shorts', shorts({ count: 3 })],
])('"%s" reaches its tools', (request, ...calls) => {
  expect(callsFor(request)).toMatchObject(calls);
});
