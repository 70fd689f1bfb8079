import type { Env } from '../../config/env.ts';
import type { PlatformName } from '../../domain/publishing/post.ts';
import type { Platform } from './platform.ts';
import { tiktok } from './tiktok.ts';
import { youtube } from './youtube.ts';

export const platformFor = (name: PlatformName, env: Env): Platform => ({ tiktok, youtube })[name](env);
