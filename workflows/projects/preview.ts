import type { Preview, PreviewRequest } from '../../domain/render/preview.ts';
import { media } from '../activities.ts';

/** A few seconds of a project, for a player. */
export async function previewMedia(request: PreviewRequest): Promise<Preview> {
  return media().encodePreview(request);
}

/** Measures a long project's sound while it is being played, so that what is played later has an export's levels. */
export async function levelPreview(revision: Omit<PreviewRequest, 'track' | 'wanted'>): Promise<void> {
  await media().measurePreviewLevels(revision);
}
