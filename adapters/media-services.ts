import type { Settings } from '../config/settings.ts';
import type { Storage } from '../store/media/storage.ts';

/** Enough to work on media, with no database. */
export interface MediaServices extends Pick<Settings, 'programs' | 'env'> {
  storage: Storage;
  /** Resolves to whisper.cpp's program, once it is installed. */
  installWhisper?(): Promise<string>;
}
