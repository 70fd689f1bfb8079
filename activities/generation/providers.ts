import { DRAFT_PROVIDER } from '../../domain/generation/models.ts';
import type { MediaServices, Services } from '../services.ts';
import { draftProvider } from './draft/provider.ts';
import { falProvider } from './fal/provider.ts';

/** Every provider that is configured, by the name that its models give. A new one is added here. */
export function createProviders(services: MediaServices): Services['providers'] {
  const fal = falProvider(services);
  return { [DRAFT_PROVIDER]: draftProvider(services), ...(fal && { fal }) };
}
