import { Images } from 'lucide-react';
import type { Asset } from '../data/types.ts';
import { duration, humanize, joinFacts } from '../ui/format.ts';
import { EmptyState } from '../ui/states.tsx';

export const describeAsset = ({ kind, seconds, origin }: Asset) =>
  joinFacts(humanize(kind), seconds > 0 && duration(seconds), origin?.draft && 'Draft');

export const EmptyLibrary = () => (
  <EmptyState icon={Images} title="The library is empty">
    Upload footage, photos or music. What the agent generates lands here too.
  </EmptyState>
);
