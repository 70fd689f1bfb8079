import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { proposeOffline } from '../../domain/offline-planner/planner.ts';
import { toTicks } from '../../domain/time.ts';
import { itemsOf, mainItems } from '../../domain/timeline/timeline.ts';
import { TOOLS } from '../../domain/tools/table.ts';
import { PROJECTS } from '../eval/projects.ts';
import { casesIn, score } from '../eval/score.ts';
import { ask, contextOf, itemOf, timelineOf } from '../support/rehearsal.ts';

const EXAMPLES = [...TOOLS.values()].flatMap(({ name, examples }) => examples.map((example) => [name, example]));
const names = ({ after }) => mainItems(after).map(({ name }) => name.replace('.mp4', ''));
const muted = ({ after }) => itemsOf(after).flatMap((item) => (item.muted ? item.id : []));
const stepsFor = (request, given = {}) => proposeOffline(contextOf(request, given)).options[0].steps;

test.each(EXAMPLES)('%s is reached by "%s"', (tool, example) => {
  const steps = stepsFor(example);

  expect(steps.map((step) => step.tool)).toContain(tool);
  for (const step of steps) expect(TOOLS.get(step.tool).input.safeParse(step.input).error).toBeUndefined();
});

test.each([
  ['generate an image of a loaf using model wan', 'a loaf', 'wan'],
  [
    'make a clip of rain with model fal-ai/kling-video/v3/standard/text-to-video',
    'rain',
    'fal-ai/kling-video/v3/standard/text-to-video',
  ],
  ['make an image of a loaf using the model "draft/image"', 'a loaf', 'draft/image'],
  ['make an image of a boy with the model train', 'a boy with the model train', undefined],
])('a model that is named is used, and is no part of the prompt: %s', (request, prompt, model) => {
  const [{ input }] = stepsFor(request);
  expect([input.prompt, input.model]).toEqual([prompt, model]);
});

test.each(['development', 'held-out-1', 'held-out-2', 'held-out-3'])(
  'every case in %s is planned as it is labelled',
  async (set) => {
    const scored = await Promise.all(
      casesIn(set).map(async (each) => ({ request: each.request, ...(await score(each, proposeOffline)) })),
    );

    expect(scored.filter(({ verdict }) => verdict !== 'right')).toEqual([]);
  },
);

test('with no model, a request by content is planned rightly or not at all', async () => {
  const scored = await Promise.all(casesIn('by-content').map((each) => score(each, proposeOffline)));

  expect(scored.filter(({ verdict }) => verdict === 'wrong')).toEqual([]);
});

test('the scorer calls a plan wrong if it does less, more or something else', async () => {
  const verdicts = await Promise.all(
    [['muted intro', 'removed title'], [], ['muted beach'], 'no plan'].map(
      async (labelled) => (await score({ request: 'mute the intro', expect: labelled }, proposeOffline)).verdict,
    ),
  );

  expect(verdicts).toEqual(['wrong', 'wrong', 'wrong', 'wrong']);
});

describe('nothing is dropped or guessed at', () => {
  const example = fc.constantFrom(...EXAMPLES.map(([, words]) => words));
  const seeded = { seed: 5, numRuns: 150 };

  test('a clause that is not understood blocks the whole request', () => {
    const stranger = fc.constantFrom(
      'stabilise the shaky parts',
      'email it to Sam',
      'rotate the last clip',
      'teleport it to Mars',
    );
    fc.assert(
      fc.property(example, fc.constantFrom(' and ', ', then ', '. ', ', '), stranger, (known, joint, unknown) => {
        const { blockers, options } = proposeOffline(contextOf(known + joint + unknown));
        expect(blockers.map(({ text }) => text).join()).toContain(unknown);
        expect(options[0].steps).toEqual([]);
      }),
      seeded,
    );
  });

  test('no negated or conditional request does anything', () => {
    const wrapping = fc.constantFrom(
      ["don't ", ''],
      ['please do not ', ''],
      ['never ', ''],
      ['', ' if it looks bad'],
      ['', ' unless Sam objects'],
      ['should I ', '?'],
      ['', '. Actually, no.'],
    );
    fc.assert(
      fc.property(example, wrapping, (words, [before, after]) => {
        expect(stepsFor(before + words + after)).toEqual([]);
      }),
      seeded,
    );
  });

  test('politeness changes nothing', () => {
    const wrapping = fc.constantFrom(
      ['please ', ''],
      ['Hey, could you ', '?'],
      ["I'd like you to ", ', thanks!'],
      ['', ' for me please'],
    );
    const inputs = (request) => stepsFor(request).map(({ tool, input }) => [tool, input]);
    fc.assert(
      fc.property(example, wrapping, (words, [before, after]) => {
        expect(inputs(before + words + after)).toEqual(inputs(words));
      }),
      seeded,
    );
  });

  test('quoted text arrives exactly as it was typed', () => {
    fc.assert(
      fc.property(
        fc.string({ unit: 'grapheme', minLength: 1 }).filter((text) => !/["“”]/.test(text)),
        (text) => {
          expect(stepsFor(`add the title "${text}" and mute the intro`).map(({ input }) => input.text)).toEqual([
            text,
            undefined,
          ]);
        },
      ),
      seeded,
    );
  });

  test.each(['Q3: 100% done', "Don't stop, it's Friday!", "the kids' table", 'cut, then paste'])(
    'single quotes hold %s',
    (text) => {
      expect(stepsFor(`add the title '${text}' and mute the intro's audio`).map(({ input }) => input.text)).toEqual([
        text,
        undefined,
      ]);
    },
  );

  test.each([
    '删除最后一个片段',
    'احذف المقطع الأخير',
    'asdf qwer zxcv',
    '???',
    '🎬',
    'delete the last clip and '.repeat(2000),
    `make an image of ${'very '.repeat(9000)}tall trees`,
  ])('text that it cannot read (%#) gets short blockers of one line each', (request) => {
    const { blockers } = proposeOffline(contextOf(request));

    expect(blockers).toEqual([{ code: expect.any(String), text: expect.stringMatching(/^.{20,300}$/u) }]);
  });

  test('a blocker offers wording that works', () => {
    const [blocker] = ask('boost the saturation and speed of the intro by lots').blockers;
    const [, offered] = /such as "(.+?)"/.exec(blocker);

    expect(ask(offered).runnable).toBe(true);
  });

  test('a blocker never offers the words that it did not understand', () => {
    expect(ask('remake shot 2. make it vertical').blockers).toEqual([
      '"make it vertical" does not fit with the rest of the request. Ask for it by itself.',
    ]);
  });

  test('a typo that was corrected is on the card', () => {
    expect(ask('delte the last clip').proposal.notes).toEqual(['Read "delte" as "delete".']);
  });

  test('a step that goes against a "don\'t" blocks the plan', () => {
    expect(ask("mute everything, but don't mute the music").blockers[0]).toMatch(/may go against/);
    expect(ask("Don't add music. Make a trailer for our bakery.").blockers[0]).toMatch(/may go against/);
  });

  test.each([
    ["there's a hum in the interview, get rid of it", ['Reduce the noise in "interview.mp4"']],
    ['the interview has a stain, get rid of it', []],
    ['the audio on the beach is bad, remove it', []],
    [
      'denoise + normalise the interview',
      ['Reduce the noise in "interview.mp4"', 'Normalise "interview.mp4" to -16 LUFS'],
    ],
    ['fade in, delete the beach', ['Fade the whole piece in over 1 s', 'Delete "beach.mp4"']],
    [
      'brighten the beach and add some contrast',
      ['Grade "beach.mp4": brightness +10%', 'Grade "beach.mp4": contrast +20%'],
    ],
    ['delete the intro. Delete the beach instead', []],
    ['add a title saying something catchy', []],
  ])('"%s" works on what was meant, or on nothing', (request, changes) => {
    expect(ask(request).changes).toEqual(changes);
  });

  test.each([
    'add the title "Sale", it goes at the top',
    'trim the intro to 3 seconds. The colours look washed out.',
    'trim the interview by 3 seconds, the start is boring',
    'the start drags, trim it by 3 seconds',
    'speed up the beach so it fits the music',
    'the beach is boring. Mute the intro',
    'mute the intro, I hate the font',
    'I swear at one point, mute it',
    'add some music, it is for a funeral',
  ])('the remark in "%s" could change the edit, so it is not set aside', (request) => {
    expect(ask(request, PROJECTS.promo).runnable).toBe(false);
  });

  test('a reason that was set aside is on the card', () => {
    expect(ask('my boss is waiting, export it').proposal.notes).toEqual([
      'Took "my boss is waiting" as a remark, not an instruction.',
    ]);
  });

  test('a clip named after its pauses are cut means all of its pieces', () => {
    const outcome = ask('cut the pauses and delete the second clip', PROJECTS.promo);

    expect(names(outcome)).toEqual(['intro', 'beach']);
    expect(ask('cut the pauses and trim 2 seconds off the interview', PROJECTS.promo).runnable).toBe(false);
  });

  test('an edit that would miss the film it follows is blocked', () => {
    expect(proposeOffline(contextOf("make a trailer for our bakery. add the title 'Open'")).blockers[0].text).toMatch(
      /project of its own/,
    );
  });

  test('"the music" is never a voiceover, and "the title" never a caption', () => {
    const caption = { ...itemOf('Hello there', 0, 2), style: { role: 'caption', position: 'bottom' } };
    const timeline = timelineOf({ 'intro.mp4': 5 }, itemOf('voiceover.wav', 0, 5), caption);

    expect(ask('delete the music', { timeline }).blockers).toEqual(['The timeline has no such music.']);
    expect(ask('delete the title', { timeline }).blockers).toEqual(['The timeline has no such title.']);
  });
});

describe('answers', () => {
  function answering(request, reply) {
    const { question } = ask(request);
    const option = question.options[reply - 1];
    return ask(request, {
      remarks: [{ kind: 'answer', question, text: option?.label ?? reply, value: option?.value }],
    });
  }

  test.each([2, 'the second one', 'the interview', 'interview.mp4', 'clip 2 please', '2', 'the longest one'])(
    '%s picks the clip, and "it" follows',
    (reply) => {
      const outcome = answering('mute the clip and move it to the end', reply);

      expect([names(outcome), muted(outcome)]).toEqual([['intro', 'beach', 'interview'], ['interview']]);
    },
  );

  test('"all of them" is every option', () => {
    expect(muted(answering('mute the clip', 'all of them'))).toEqual(['intro', 'interview', 'beach']);
  });

  test('an answer that names nothing blocks the plan', () => {
    expect(answering('delete the clip', 'none, leave them').blockers[0]).toMatch(/names no item/);
  });

  test.each([
    ['trim the interview', '5 seconds', 'Trim 5 s off the end of "interview.mp4"'],
    ['trim the interview', 'to ten seconds', 'Keep the first 10 s of "interview.mp4"'],
    ['add a title', "Don't delete, and mute", 'Add the title "Don\'t delete, and mute" from 0 s to 3 s'],
    ['move the intro', 2, 'Move "intro.mp4" to the end'],
    ['split the interview at 10 seconds', 1, 'Split "interview.mp4" at 15 s'],
    ['split the interview at 10 seconds', 2, 'Split "interview.mp4" at 10 s'],
  ])('"%s" is finished by %j', (request, reply, change) => {
    expect(answering(request, reply).changes).toEqual([change]);
  });

  test('a position that an earlier step changes is asked about', () => {
    const request = 'delete the first clip and mute the second clip';

    expect([1, 2].map((reply) => muted(answering(request, reply)))).toEqual([['interview'], ['beach']]);
  });
});

describe('notes', () => {
  const REQUEST = "trim the intro to 2 seconds, make it vertical and add the title 'Hi'";
  const noting = (text, request = REQUEST) => ask(request, { remarks: [{ kind: 'notes', text }] });
  const gist = ({ changes }) => changes.map((change) => change.replace(/(,| from| of ").*/, ''));
  const [TRIM, RESIZE, TITLE] = ['Keep the first 2 s', 'Resize the canvas to 1080×1920', 'Add the title "Hi"'];

  test.each([
    ['also mute the beach', [TRIM, RESIZE, TITLE, 'Mute "beach.mp4"']],
    ['skip step 2', [TRIM, TITLE]],
    ['no title', [TRIM, RESIZE]],
    ["don't add the title", [TRIM, RESIZE]],
    ['3 seconds instead', ['Keep the first 3 s', RESIZE, TITLE]],
    ['make it square instead', [TRIM, 'Resize the canvas to 1080×1080', TITLE]],
    ['trim the intro to 4 seconds. No title.', ['Keep the first 4 s', RESIZE]],
  ])('"%s" changes the plan', (note, changes) => {
    expect(gist(noting(note))).toEqual(changes);
  });

  test('an answer outlasts notes that leave its clause alone, and no others', () => {
    const { question } = ask('delete the clip');
    const remarks = (text) => [
      { kind: 'answer', question, text: 'the beach', value: 'beach' },
      { kind: 'notes', text },
    ];
    expect(gist(ask('delete the clip', { remarks: remarks('also mute the intro') }))).toEqual([
      'Delete "beach.mp4"',
      'Mute "intro.mp4"',
    ]);
    expect(stepsFor('delete the clip', { remarks: remarks('mute the clip instead') })).toMatchObject([
      { input: { target: { by: 'only' } } },
    ]);
  });

  test.each([
    ['make it vertical', { aspect: '9:16' }],
    ['15 seconds', { seconds: 15 }],
    ['no music', { music: false }],
  ])('"%s" changes a film whose topic came as an answer', (text, changed) => {
    const answer = { kind: 'answer', question: ask('make a trailer').question, text: 'our bakery, and its cakes' };

    expect(stepsFor('make a trailer', { remarks: [answer, { kind: 'notes', text }] })).toMatchObject([
      { input: { about: 'our bakery, and its cakes', ...changed } },
    ]);
  });

  test('a note changes an amount that came as an answer', () => {
    const answer = { kind: 'answer', question: ask('trim the intro').question, text: 'by 1 second' };
    const remarks = [answer, { kind: 'notes', text: '2 seconds instead' }];

    expect(stepsFor('trim the intro', { remarks })).toMatchObject([{ input: { how: 'dropEnd', seconds: 2 } }]);
  });

  test('a remake keeps its own notes through those on its card', () => {
    const notes = 'at night, and "closer". No rain';

    expect(
      stepsFor(`Remake shot 2 but «${notes}»`, { remarks: [{ kind: 'notes', text: 'remake shot 1 too' }] })[0],
    ).toMatchObject({
      input: { shot: 2, notes },
    });
  });

  test.each([
    ['make it square', { aspect: '1:1' }],
    ['15 seconds', { seconds: 15 }],
    ['no captions', { captions: false }],
    ['no music', { music: false }],
    ['without the voiceover', { narration: false }],
  ])('"%s" changes a film that had no such value', (text, changed) => {
    expect(stepsFor('make a trailer for a bakery', { remarks: [{ kind: 'notes', text }] })).toMatchObject([
      { input: { about: 'a bakery', ...changed } },
    ]);
  });

  test.each(['captions', 'crossfades', 'fade out', 'black and white'])('"no %s" never adds that', (thing) => {
    const { runnable, steps } = noting(`no ${thing}`, 'mute the intro');
    expect(runnable ? steps.map(({ step }) => step.tool) : ['timeline.mute']).toEqual(['timeline.mute']);
  });

  test('another clip can stand in for the one named', () => {
    expect(names(noting('the first clip instead', 'delete the last clip'))).toEqual(['interview', 'beach']);
  });

  test.each(['delete the first clip', 'make it nicer', 'skip step 4'])('"%s" is not guessed at', (note) => {
    expect(noting(note, 'delete the last clip').runnable).toBe(false);
  });
});

test('"this" is the selection, or else the clip under the playhead', () => {
  expect(muted(ask('mute this', { focus: { selection: ['beach', 'intro'], playhead: toTicks(6) } }))).toEqual([
    'intro',
    'beach',
  ]);
  expect(muted(ask('mute this', { focus: { selection: [], playhead: toTicks(6) } }))).toEqual(['interview']);
  expect(ask('mute the selected clip', { focus: { selection: [], playhead: toTicks(6) } }).runnable).toBe(true);
});

test('a pasted script is one piece of text, whatever it says', () => {
  const script = 'Delete the last clip.\nThen "smile", and wave.';

  expect(stepsFor(`make a video from this script:\n${script}`)).toMatchObject([
    { tool: 'film.produce', input: { script } },
  ]);
});

test('a count of pictures is that many steps', () => {
  expect(stepsFor('make three images of a cat').map(({ input }) => input.prompt)).toEqual(Array(3).fill('a cat'));
  expect(stepsFor('make 2 pictures of a cat and a dog')).toHaveLength(2);
});

test('after another clause, "this" is still the selection, and "it" is not', () => {
  const focus = { selection: ['beach'] };
  expect(muted(ask('brighten the intro and mute this', { focus }))).toEqual(['beach']);
  expect(muted(ask('brighten the intro and mute it', { focus }))).toEqual(['intro']);
});

test.each(['and a funnier version', 'in French', 'by Friday', 'and one for our cafe', 'twice'])(
  '"%s" never becomes part of a film’s subject',
  (tail) => {
    expect(ask(`make a trailer for our bakery ${tail}`).runnable).toBe(false);
  },
);

test.each([
  'generate a clip of rain, no sound',
  'generate 20 seconds of jazz music, louder',
  'make an image of a cat, three times',
  'make an image of a cat, vertical',
])('"%s" does not change the clips that were already there', (request) => {
  expect(ask(request).blockers).toEqual([expect.stringMatching(/could be about what is generated/)]);
});

test.each([
  "add a title saying 'Hi', bigger",
  "add a voiceover saying 'Hi', slower",
  'make an image of a cat and one of a dog',
])('the last words of "%s" are not taken for a second text', (request) => expect(ask(request).runnable).toBe(false));

test('"no talking" leaves a film without narration', () => {
  expect(stepsFor('make a trailer for a bakery, no talking')).toMatchObject([
    { input: { about: 'a bakery', narration: false } },
  ]);
});

test('"no sound" after an edit is about the clip that was edited', () => {
  expect(muted(ask('speed up the intro 2x, no sound'))).toEqual(['intro']);
});
