import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Refusal } from '../../domain/errors.ts';
import { wordsOf } from '../../domain/films/board.ts';
import { pastedScript } from '../../domain/films/screenplay/pasted.ts';
import { readScreenplay } from '../../domain/films/screenplay/read.ts';
import { LIMITS } from '../../domain/limits.ts';
import { assetOf } from '../support/rehearsal.ts';
import { filmOf, paid, refusalOf } from './scripted.ts';

const CAFE = {
  typed: `Scene 1 - Cafe
[Maya wipes the counter.]
NARRATOR: It was six: too early.
MAYA (yawning): We open at 7:30, Tom.
TOM: I can wait (all day) if I must.

Scene 2 - Street
[Rain falls.]
TOM (V.O.): She let me in.
SUPER: Open early`,

  fountain: `Title: _**Early**_
Credit: Written by
Author:
    A. Writer
Draft date: 1/2/2027

# Act One
= Tom is early.

FADE IN:

INT. CAFE #1#

Maya wipes the counter. [[Or the tables?]]

NARRATOR (V.O.)
It was six: too *early*.

/* MAYA
This line was cut. */

MAYA
(yawning)
We open at 7:30,
Tom.

@Tom ^
I can wait (all day) if I must.

CUT TO:

.STREET

!Rain falls.

TOM (V.O.)
She let me in.

> Open early <

===

> FADE OUT.`,

  chat: `Sure! Here's a short script for your cafe:

---

# 🎬 Early

**Duration:** 30 seconds

### **Scene 1: Cafe**

*Maya wipes the counter.*

**Narrator (V.O.):** "It was six: too early."

**Maya** *(yawning)*: “We open at 7:30, Tom.”

**Tom:**  
> I can wait (all day) if I must.

### **Scene 2: Street**

- **Visual:** Rain falls.
- **Tom (voice-over):** *"She let me in."*
- **On-screen text:** "Open early"

---

Let me know if you'd like a longer version!`,

  finalDraft: `                              EARLY

                              Written by

                              A. Writer

     1    INT. CAFE                                            1

          Maya wipes
          the counter.

                              NARRATOR (V.O.)
                    It was six: too early.

                              MAYA
                         (yawning)
                    We open at 7:30, Tom.

                              TOM
                    I can wait (all day) if I
                    must.

                                                     (CONTINUED)
\f                                                              2.
          CONTINUED:

     2    EXT. STREET                                          2

          Rain falls.

                              TOM (V.O.) (CONT'D)
                    She let me in.

          SUPER: "Open early"

                              THE END`.replaceAll('\n', '\r\n'),

  doubleSpaced: `INT. CAFE
Maya wipes the counter.
NARRATOR
It was six: too early.
MAYA
(yawning)
We open at 7:30, Tom.
TOM
I can wait (all day) if I must.
EXT. STREET
Rain falls.
TOM (V.O.)
She let me in.
SUPER: Open early`.replaceAll('\n', '\n\n'),

  get unspaced() {
    return this.doubleSpaced.replaceAll('\n\n', '\n');
  },

  casual: `scene 1: cafe
(Maya wipes the counter.)
narrator: It was six: too early.
Maya: (yawning) We open at 7:30, Tom.
Tom: I can wait (all day)
if I must.
scene 2: street
Rain falls.
Tom (off screen): She let me in.
[Text on screen: Open early]`,

  dashes: `SCENE ONE — CAFE
Maya wipes the counter.
NARRATOR - It was six: too early.
MAYA (yawning) - We open at 7:30, Tom.
TOM - I can wait (all day) if I must.
SCENE TWO — STREET
Rain falls.
TOM (V.O.) She let me in.
CAPTION - Open early`,

  table: `| Location | Video | Audio |
|---|---|---|
| Cafe | Maya wipes the counter. | **VO:** It was six: too early.<br>MAYA (yawning): We open at 7:30, Tom. TOM: I can wait (all day) if I must. |
| Street | Rain falls. SUPER: Open early | SFX: Thunder<br>TOM (V.O.): "She let me in." |`,
};

const spoken = ({ shots, scenes }) =>
  shots.flatMap(({ scene, lines }) =>
    lines.map(({ speaker, text }) => [scenes.find(({ name }) => name === scene)?.place, speaker, text].join(' | ')),
  );
const pictured = ({ shots }) => shots.map((shot) => [shot.prompt, wordsOf(shot)]);

describe('a screenplay', () => {
  test.each(Object.keys(CAFE))('gives the same lines, speakers, scenes and text in any layout: %s', (layout) => {
    const { board } = filmOf({ script: CAFE[layout] });
    expect(spoken(board)).toEqual([
      'Cafe | Narrator | It was six: too early.',
      'Cafe | Maya | We open at 7:30, Tom.',
      'Cafe | Tom | I can wait (all day) if I must.',
      'Street | Tom | She let me in.',
    ]);
    expect(board.shots[0]).toMatchObject({ prompt: 'Maya wipes the counter.', lines: { 1: { delivery: 'yawning' } } });
    expect(board.shots.at(-1)).toMatchObject({ prompt: 'Rain falls.', onScreenText: 'Open early', characters: [] });
    expect(board.title).toMatch(/^(Early|Cafe)$/);
    expect(new Set(board.characters.map(({ voice }) => voice)).size).toBe(3);
  });

  test.each([
    'Shot 1: A dark street\r\nVO: It began at night.\r\n\r\nShot 2: A door opens\r\nVO: Nobody knew.',
    '[A dark street] It began at night.\n[A door opens] Nobody knew.',
    '1. Visual: A dark street | Narration: "It began at night."\n2. Visual: A door opens | Narration: "Nobody knew."',
    '(A dark street)\nANNA: It began at night.\n\n(A door opens)\nBEN (V.O.): Nobody knew.',
    'VO: It began at night.\nVisual: A dark street\nVO: Nobody knew.\nVisual: A door opens',
    'VIDEO\tAUDIO\nA dark street\tIt began at night.\nA door opens\tNobody knew.',
    'VIDEO               AUDIO\n\nA dark              ANNCR: It began\nstreet              at night.\n\nA door opens        Nobody knew.',
    '[0:00-0:04]\nVISUAL:\nA dark street\nVOICEOVER:\nIt began at night.\n\n[0:04-0:07]\nVISUAL:\nA door opens\nVOICEOVER:\nNobody knew.',
  ])('pairs each picture with its words: %j', (script) => {
    expect(pictured(filmOf({ script }).board)).toEqual([
      ['A dark street', 'It began at night.'],
      ['A door opens', 'Nobody knew.'],
    ]);
  });

  test.each([
    ['INT. BANK - DAY\n\nMS. PATEL\nLook: it is gone.\n\nCLIENT\n42.', ['Ms. Patel: Look: it is gone.', 'Client: 42.']],
    [
      'CLIENT: Is it done?\nNEW GUY: Nearly.\nSECOND CUSTOMER: Mine too?',
      ['Client: Is it done?', 'New Guy: Nearly.', 'Second Customer: Mine too?'],
    ],
    ['Client: Acme\nOPEN ON: A street.\n\nKITCHEN\nJo cooks.\nJO: Hot.\nAL: Very.', ['Jo: Hot.', 'Al: Very.']],
    ['jo: hi\nal walks in\nal: hello\nshe waves\njo: bye\nal: bye', ['Jo: hi', 'Al: hello', 'Jo: bye', 'Al: bye']],
    [
      'Title: Hi\nAuthor: A. Writer\n\nINT. A - DAY\nAn old man waves.\nOld man: Hello.\nANNOUNCER: Soon.\nVO: Bye.',
      ['Old man: Hello.', 'Announcer: Soon.', 'Narrator: Bye.'],
    ],
  ])('tells names from labels, and lines from action: %j', (script, lines) => {
    const said = filmOf({ script }).board.shots.flatMap((shot) => shot.lines);
    expect(said.map(({ speaker, text }) => `${speaker}: ${text}`)).toEqual(lines);
  });

  test('has one shot for a shot heading and the paragraph under it, and keeps the lines of its title apart', () => {
    const script = `Title:\n  _**NIGHT SHIFT**_\n  A Lumo Spot\n\nINT. WARD\n\nCLOSE ON THE CLOCK\n\nIt is three.
\nINSERT - PRODUCT PHOTO\n\nThe flask, as in the supplied photo.\n\nANN (O.S.)\nStill hot!
\nINSERT - PRODUCT PHOTO\n\nAnn drinks.`;
    const { board } = filmOf({ script }, { refs: [assetOf('flask.jpg', 5)] });
    expect(board.title).toBe('Night Shift: A Lumo Spot');
    expect(board.shots.map((shot) => [shot.prompt, shot.asset, wordsOf(shot)])).toEqual([
      ['CLOSE ON THE CLOCK. It is three.', undefined, ''],
      ['INSERT - PRODUCT PHOTO. The flask, as in the supplied photo.', 'flask.jpg', 'Still hot!'],
      ['INSERT - PRODUCT PHOTO', 'flask.jpg', ''],
      ['Ann drinks.', undefined, ''],
    ]);
  });

  test('in prose is all narrated, in order, at any number of shots', () => {
    const script = 'Dr. Lee opened in 1998. She bakes daily! Come by, say hello, and stay. Remember: we close at 5.';
    for (const shots of [undefined, 1, 2, 7]) {
      const { board } = filmOf({ script, shots });
      expect(board.shots.flatMap((shot) => wordsOf(shot) || []).join(' ')).toBe(script);
      expect([board.shots.length, board.characters]).toEqual([shots ?? 4, []]);
    }
  });

  test('gives looks and voices from its action and its list of characters', () => {
    const script = `CHARACTERS
- Dr. Okafor - 60s, white coat. Voice: deep, male
- Narrator - a British woman

INT. WARD - NIGHT
The porter, 20s, green cap, glasses, pushes her trolley past OKAFOR.
PORTER: Late again?
DR. OKAFOR: Always.
NARRATOR: They never slept.`;
    const { board, flags } = filmOf({ script });
    expect(board.characters).toEqual([
      { name: 'Porter', look: '20s, green cap, glasses', voice: 'Pip, female, young' },
      { name: 'Dr. Okafor', look: '60s, white coat', voice: 'Walt, male, deep' },
      { name: 'Narrator', look: '', voice: 'Morag, female, British' },
    ]);
    expect([board.shots[0].characters, board.scenes[0].name, flags]).toEqual([
      ['Porter', 'Dr. Okafor'],
      'Ward, night',
      undefined,
    ]);
  });

  test.each([
    ['Close-up of the product photo.', ['shoe.jpg'], 'shoe.jpg'],
    ['INSERT: red_boot.png', ['shoe.jpg', 'red_boot.png'], 'red_boot.png'],
    ['We see the second photo.', ['a.jpg', 'b.jpg'], 'b.jpg'],
    ['Our clip of the factory.', ['line.mp4'], 'line.mp4'],
  ])('shows your own file where it says %j, under the words that follow', (action, files, shown) => {
    const script = `[Ann takes a photo.]\nANN: Got it.\n[${action}]\nVO: Made to last.\n[Ann walks off.]`;
    const { board } = filmOf({ script }, { refs: files.map((name) => assetOf(name, 5)) });
    expect(board.shots.slice(0, 3).map((shot) => [shot.asset, wordsOf(shot)])).toEqual([
      [undefined, 'Got it.'],
      [shown, 'Made to last.'],
      [undefined, ''],
    ]);
    expect(board.shots.flatMap(({ asset }) => asset ?? []).sort()).toEqual(files.toSorted());
  });
});

describe('a script inside an email', () => {
  const CLEAN = filmOf({ script: CAFE.typed }).board;

  test.each([
    [
      'Hi team,\n\nHere’s the script for spring. Product shot attached (cup.jpg). Shout if it’s unclear!\n\n',
      '\n\nThanks!\nBecky\n\n--\nBecky Lawson | Brand Manager\nTel: 020 7946 0123\nSent from my iPhone',
    ],
    [
      'From: Becky <becky@example.com>\nTo: Sam\nSubject: RE: spring\n\nMorning Sam,\nHope you are well.\n',
      '\n\nCould you get it back to me by Friday?\n\nKind regards,\nBecky\nM: 07700 900123\n\nP.S. Lunch?',
    ],
    ['Hey Sam - new words below, sorry for the wait\n\n', '\n\nLet me know what you think\n\nCheers, Becky'],
    ['', '\nBest,\nBecky'],
    ['', '\n\nWould you like me to:\n- shorten it\n- add music'],
    ['', '\n\nOn Mon, 4 Jan 2027, Sam wrote:\n> Scene 1 - Park\n> TOM: An older line.'],
  ])('gives the same film as the script alone, and the card names what is left out: %j', (opening, close) => {
    const script = `${opening}${CAFE.typed}${close}`.replaceAll('\n', '\r\n');
    expect(filmOf({ script }).board).toEqual(CLEAN);
    expect(readScreenplay(script).skipped).toHaveLength(opening ? 2 : 1);
    expect(readScreenplay(pastedScript(script).script).elements).toEqual(readScreenplay(CAFE.typed).elements);
  });

  test.each([
    'Hello everyone,\n\nWe open on Monday. Will you come?\n\nThank you.',
    'Hey everyone, welcome back.\n\n[A kitchen]\n\nLet me know how you get on.\n\nThank you.\nSee you soon',
    'Hi Sam,\n\nHere is the script.\n\nHello everyone. Will you come?\n\nCheers,\nBecky',
    'INT. CAFE\n\nMAYA\n\nHere you are.\n\nTOM\n\nThanks, Maya',
    'Hi Sam,\n\nINT. CAFE\n\nTOM\n(smiling)\nThank you.\n\nMAYA\nWill you stay?',
    'Hi Sam,\n\nScene 1\nVO:\n\nWill you come?',
  ])('loses no line that only sounds like a letter: %j', (script) => {
    const said = filmOf({ script }).board.shots.map(wordsOf).join(' ');
    for (const line of script.split('\n').filter((each) => /you|Thanks|everyone/.test(each)))
      expect(said).toContain(line);
    expect(said).not.toMatch(/Sam|Becky/);
  });

  test.each([
    [`Make a film from this script\nin 9:16\n\n${CAFE.typed}`, 'in 9:16'],
    [
      `Make a film from this script:\n- with a British voice\n- no music\n${CAFE.typed}`,
      '- with a British voice\n- no music',
    ],
    [`Make a film from this script:\n${CAFE.typed}\n\nWith 4 shots.`, 'With 4 shots.'],
  ])('does not take in the settings on lines of their own: %#', (request, settings) => {
    expect(pastedScript(request)).toEqual({
      instruction: `Make a film from this script\n${settings}`,
      script: CAFE.typed,
    });
  });

  test('may be asked for under a salutation', () => {
    const asked = 'Can you make a video from the script below?';
    expect(pastedScript(`Hi Sam,\n\n${asked}\n\n${CAFE.typed}`)).toEqual({ instruction: asked, script: CAFE.typed });
  });

  test.each([
    'Cast: Maya (30s) and Tom (her son, 9), plus a warm female voiceover\nMusic: banjo',
    'Music: banjo\nLength: 30 secs\nVoiceover: warm, female\nCast: Maya (30s) & Tom (her son, 9)',
  ])('takes its title, its cast and its narrator from the top: %j', (top) => {
    const { board } = filmOf({ script: `Hi all,\n\nSee below.\n\nBEANS – “Early”\n\n${top}\n\n${CAFE.typed}` });
    expect([board.title, board.music, spoken(board)]).toEqual(['BEANS – “Early”', 'banjo', spoken(CLEAN)]);
    expect(board.characters).toMatchObject([
      { look: '30s' },
      { look: 'her son, 9' },
      { name: 'Narrator', voice: expect.stringContaining('female') },
    ]);
  });
});

describe('the card has one line for', () => {
  test('an unknown speaker', () => {
    const { flags } = filmOf({ script: '[The courier waits.]\nCOURIER: Hello?\nCOURRIER: Anyone?' });
    expect(flags).toEqual([expect.stringMatching(/^Unknown speaker: "Courrier" \(did you mean Courier\?\)/)]);
  });

  test('a line that is too long for any clip, which is then spread over shots that fit', () => {
    const speech = 'I have ridden this road every day for twenty years, and never once stopped. '.repeat(6).trim();
    const { board, flags } = filmOf({ script: `[Ann rides.]\nANN: ${speech}`, tier: 'video' }, paid);
    expect(flags).toEqual([
      expect.stringMatching(/^Ann's line .* is too long for one clip: .* at most 15 s\. It is spread over 3 shots/),
    ]);
    expect(board.shots.map(wordsOf).join(' ')).toBe(speech);
    expect(Math.max(...board.shots.map(({ seconds }) => seconds))).toBeLessThanOrEqual(15);
  });

  test('more speech than the length asked', () => {
    expect(refusalOf({ script: CAFE.typed, seconds: 5 })).toMatch(/^The script takes about \d.* to last 5 s\. Shorten/);
  });

  test('a photo that the script asks for and that was not sent', () => {
    expect(filmOf({ script: '[The product photo.]\nVO: New.' }).flags).toEqual([expect.stringMatching(/--ref/)]);
  });
});

describe('a pasted script', () => {
  test.each(Object.keys(CAFE))('is parted from the request around it: %s', (layout) => {
    const script = CAFE[layout].trim();
    for (const request of [
      script,
      `Make a film from this screenplay:\n${script}`,
      `Make a vertical ad.\n\n${script}`,
    ]) {
      const pasted = pastedScript(request);
      expect(readScreenplay(pasted.script).elements).toEqual(readScreenplay(script).elements);
      expect(pasted.instruction).toMatch(/^make a (film from this scr\w+|vertical ad\.)$/i);
    }
  });

  test.each([
    '1. mute the intro\n2. cut the silences',
    'Two things:\n- delete the last clip\n- add the title "Scene 1"',
    'Intro: make it shorter\nOutro: remove the music',
    'Title: Welcome\nMusic: something calm',
    'make a video from this script "Bread at dawn." in 9:16',
  ])('is not seen in an ordinary request: %j', (request) => {
    expect(pastedScript(request)).toBeUndefined();
  });
});

describe('whatever is typed', () => {
  const word = fc.constantFrom(
    'bread',
    'is',
    'at',
    '7:30',
    'café',
    "don't",
    '£4',
    'Tom',
    'music',
    'title',
    'a*b',
    'x_y',
  );
  const speech = fc.array(word, { minLength: 1, maxLength: 70 }).map((words) => `So ${words.join(' ')}.`);
  const lines = fc.array(fc.tuple(fc.constantFrom('Maya', 'Old Tom', 'Narrator'), speech), {
    minLength: 1,
    maxLength: 12,
  });
  const layouts = fc.constantFrom(
    (who, text) => `${who.toUpperCase()}: ${text}`,
    (who, text) => `\n${who.toUpperCase()}\n${text}`,
    (who, text) => `**${who}:** "${text}"\n`,
  );

  test('every word is said once, in order, by its own speaker', () => {
    const byWord = (said) => said.flatMap(([who, text]) => text.split(' ').map((each) => `${who} ${each}`));
    fc.assert(
      fc.property(lines, layouts, (said, lay) => {
        const { board } = filmOf({ script: `INT. SHOP - DAY\n\n${said.map((line) => lay(...line)).join('\n')}` });
        const heard = board.shots.flatMap((shot) => shot.lines.map(({ speaker, text }) => [speaker, text]));
        expect(byWord(heard)).toEqual(byWord(said));
      }),
      { seed: 20, numRuns: 60 },
    );
  });

  test('scraps of any layout give a valid board or a refusal, and never a crash', () => {
    const scraps = [
      ...Object.values(CAFE).flatMap((script) => script.split(/(?<=\n)|(?=[:(|*])/)),
      '[',
      '/*',
      '{"',
      '\t',
      '\ud83c',
    ];
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...scraps), { minLength: 1, maxLength: 30 }), (parts) => {
        expect(refusalOf({ script: parts.join('') }) ?? '').not.toMatch(/board is not valid|not among/);
      }),
      { seed: 20, numRuns: 200 },
    );
  });

  test('a script past the limits is refused, and the limit is named', () => {
    expect(() => readScreenplay('a'.repeat(LIMITS.scriptCharacters + 1))).toThrow(Refusal);
    expect(refusalOf({ script: '[A road]\n'.repeat(2001) })).toMatch(/^Shots in the script: 2,001 is over the limit/);
  });
});
