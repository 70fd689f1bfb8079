import { Images } from 'lucide-react';
import type { Asset } from '../data/types.ts';
import { duration, label } from '../ui/format.ts';
import { Empty } from '../ui/states.tsx';

export const describeAsset = ({ kind, seconds, origin }: Asset) =>
  [label(kind), seconds > 0 && duration(seconds), origin?.draft && 'Draft'].filter(Boolean).join(' · ');

export const NoMedia = () => (
  <Empty icon={Images} title="The library is empty">
    Upload footage, photos or music. What the agent generates lands here too.
  </Empty>
);
