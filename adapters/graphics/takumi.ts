import type { Renderer } from '@takumi-rs/core';

const MEGABYTE = 2 ** 20;
let renderer: Promise<Renderer> | undefined;

/** The process's one Takumi, which lays out and draws off the main thread. It opens no file or address itself. */
export function takumi(): Promise<Renderer> {
  renderer ??= import('@takumi-rs/core').then(
    ({ Renderer }) => new Renderer({ cacheMaxBytes: 128 * MEGABYTE, fontCacheMaxBytes: 96 * MEGABYTE }),
  );
  return renderer;
}
