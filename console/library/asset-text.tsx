import { Images } from 'lucide-react';
import type { Asset } from '../data/types.ts';
import { duration, humanize } from '../ui/format.ts';
import { EmptyState } from '../ui/states.tsx';

export const describeAsset = ({ kind, seconds, origin }: Asset) =>
  [humanize(kind), seconds > 0 && duration(seconds), origin?.draft && 'Draft'].filter(Boolean).join(' · ');

export const EmptyLibrary = () => (
  <EmptyState icon={Images} title="The library is empty">
    Upload footage, photos or music. What the agent generates lands here too.
  </EmptyState>
);
