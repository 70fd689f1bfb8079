import type { Settings } from '../../config/settings.ts';
import type { PlatformName } from '../../domain/publishing/post.ts';
import type { Platform } from './platform.ts';
import { tiktok } from './tiktok.ts';
import { youtube } from './youtube.ts';

export const platformFor = (name: PlatformName, env: Settings['env']): Platform => ({ tiktok, youtube })[name](env);
