import { DRAFT_PROVIDER } from '../../domain/purchases/models.ts';
import type { MediaServices } from '../media-services.ts';
import { draftProvider } from './draft/provider.ts';
import { falProvider } from './fal/provider.ts';
import type { Provider } from './provider.ts';

/** Every provider that is configured, by the name that its models give. A new one is added here. */
export function createProviders(services: MediaServices): Record<string, Provider> {
  const fal = falProvider(services);
  return { [DRAFT_PROVIDER]: draftProvider(services), ...(fal && { fal }) };
}
