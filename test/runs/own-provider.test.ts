import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, inject, onTestFinished, test } from 'vitest';
import { acmeProvider, MODEL } from '../../examples/own-provider.mjs';
import { openMediaKit } from '../support/media.ts';
import { openStudio } from '../support/studio.ts';

test("the example provider's model is offered, and bought once though its reply is lost", async () => {
  const kit = openMediaKit(inject('settings').programs);
  const picture = await kit.image('poster.png');
  const jobs = [];
  const acme = createServer(async (request, reply) => {
    const { pathname, searchParams } = new URL(request.url, 'http://acme');
    if (request.method === 'POST') {
      jobs.push({ ...(await json(request)), id: `job-${jobs.length}` });
      return request.socket.destroy();
    }
    if (pathname === '/poster') return createReadStream(picture).pipe(reply);
    const listed = jobs.filter(({ reference }) => reference === searchParams.get('reference'));
    reply.end(JSON.stringify(pathname === '/jobs' ? listed : { file: '/poster' }));
  });
  await once(acme.listen(0, '127.0.0.1'), 'listening');
  const studio = await openStudio({}, { providers: { acme: acmeProvider(`http://127.0.0.1:${acme.address().port}`) } });
  onTestFinished(async () => {
    await studio.close();
    acme.close();
    kit.close();
  });

  const user = await studio.workspace();
  await user.putModel({ model: MODEL, preferred: true });
  expect((await user.listModels()).find(({ id }) => id === MODEL.id)).toMatchObject({ unavailable: null });
  const card = await user.plan('make an image of a red door and add it to the timeline');
  expect((await user.previewPlan({ run: card.id, planHash: card.plan.hash })).diff.added).toHaveLength(1);

  expect(await user.carryOut(card)).toMatchObject({ status: 'completed', spent: 3 });
  expect(jobs).toHaveLength(1);
});
