import { z } from 'zod';
import { Refusal, refuse } from '../errors.ts';
import { hashOf } from '../hash.ts';
import { LIMITS } from '../limits.ts';
import { source } from '../planning/references.ts';
import { expectedAsset, expectedCut, expectedFiles } from '../publishing/forecast.ts';
import { accountLabel, declarationsOf, defaultText, requirePostable } from '../publishing/limits.ts';
import { PUBLISH_PHRASES } from '../publishing/phrases.ts';
import {
  DECLARATIONS,
  PLATFORM_NAMES,
  PLATFORM_RULES,
  type PlatformName,
  type PlatformRules,
  platformTitles,
  titleOf,
  VISIBILITIES,
} from '../publishing/platforms.ts';
import type { Account, PostOrder } from '../publishing/post.ts';
import { describeTime, TIME_PATTERN } from '../publishing/timing.ts';
import { count, quoted } from '../words.ts';
import { defineTool } from './tool.ts';

const words = z.string().trim().max(LIMITS.textCharacters);
const TEXT_IS = Object.values(PLATFORM_RULES).map(({ title, text }) => `${text.is} on ${title}`);
const onlyWhere = (has: (rules: PlatformRules) => unknown) => `${platformTitles(has).join(' and ')} only`;

function chooseAccount(accounts: Account[], platform?: PlatformName, name?: string): Account {
  const same = (each: Account) => !name || each.name.toLowerCase() === name.toLowerCase().replace(/^@/, '');
  const [account, ...others] = accounts.filter((each) => (!platform || each.platform === platform) && same(each));
  if (!account) {
    const wanted = [platform && titleOf(platform), 'account', name && quoted(name)].filter(Boolean).join(' ');
    const command = `greenlight account connect ${platform ?? PLATFORM_NAMES.join('|')}`;
    throw new Refusal('configuration', `No ${wanted} is connected. Connect one with \`${command}\`.`);
  }
  if (others.length > 0) {
    const example = `post it to ${titleOf(account.platform)} ${quoted(account.name)}`;
    refuse(`Say which account: ${[account, ...others].map(accountLabel).join(' or ')}. For example: ${example}.`);
  }
  if (account.problem) throw new Refusal('configuration', account.problem);
  return account;
}

/** The text is never shortened, since the person is about to publish it under their name. */
function describe(order: PostOrder, what: string): string {
  const whole = (text: string) => quoted(text, Infinity);
  return [
    `Post ${what} to the ${accountLabel(order.account)}`,
    order.visibility === 'friends' ? 'for friends only' : order.visibility,
    order.text ? `with the text ${whole(order.text)}` : 'with no text',
    order.description && `described as ${whole(order.description)}`,
    ...declarationsOf(order).map((each) => `marked as ${DECLARATIONS[each]}`),
    order.time && describeTime(order.time),
    order.review && 'once you have seen the finished file',
  ]
    .filter(Boolean)
    .join(', ');
}

export const publishTool = defineTool({
  name: 'publish.post',
  description: "Post what the run made (its shorts or film, or else the project) to one of the workspace's accounts.",
  input: z.object({
    platform: z.enum(PLATFORM_NAMES).optional(),
    account: z.string().max(LIMITS.nameCharacters).optional().describe('Its name, if the platform has several'),
    source: source.optional().describe('One video to post, in place of what the run made'),
    text: words.optional().describe(`The ${TEXT_IS.join(', the ')}`),
    description: words.default('').describe(onlyWhere((rules) => rules.descriptionBytes)),
    visibility: z.enum(VISIBILITIES).default('private').describe('Private unless the person asks otherwise'),
    at: z
      .string()
      .regex(TIME_PATTERN, 'Expected a time such as 2031-05-04T18:00, or 18:00')
      .optional()
      .describe("2031-05-04T18:00, or 18:00 for the next one; in the workspace's time zone unless it has an offset"),
    review: z.boolean().default(false).describe('Ask again, with the finished file in view, before it goes out'),
    madeForKids: z
      .boolean()
      .default(false)
      .describe(onlyWhere((rules) => rules.declarations.madeForKids)),
    sponsored: z
      .boolean()
      .default(false)
      .describe(`${onlyWhere((rules) => rules.declarations.sponsored)}: a paid partnership`),
  }),
  risk: 'publishes',
  phrases: PUBLISH_PHRASES,
  examples: ['post it to TikTok', 'upload it to YouTube as unlisted with the title "Spring menu"'],
  effect(input, context) {
    const { accounts = [], settings } = context.workspace;
    const account = chooseAccount(accounts, input.platform, input.account);
    const { id, platform, name } = account;

    const asset = input.source && context.asset(input.source);
    const made = asset ? [expectedAsset(asset)] : expectedFiles(context);
    const { shape } = PLATFORM_RULES[platform];
    const cut = shape && made[0] && made.length === 1 ? expectedCut(context, made[0], shape) : undefined;
    const files = cut ? [cut.file] : made;
    const videos = files.flatMap(({ facts }) => facts ?? []);
    if (files.length === 0 || videos.some(({ kind }) => kind !== 'video')) refuse('There is no video to post.');

    const { description, visibility, review, madeForKids, sponsored } = input;
    const order: PostOrder = {
      description,
      visibility,
      review,
      madeForKids,
      sponsored,
      account: { id, platform, name },
      text: input.text || defaultText(platform, files[0]?.name),
      time: input.at ? { at: input.at, zone: settings.timeZone } : null,
      asset: asset?.id ?? null,
      ...(cut && { cut: cut.label }),
      count: files.length,
      content: hashOf(files.map(({ content }) => content)),
    };
    requirePostable(order, videos, account);
    const what = asset ? quoted(asset.name) : count(files.length, 'video');
    const change = describe(order, cut ? `${what} in ${shape}` : what);
    return { kind: 'publish', order, change };
  },
});
