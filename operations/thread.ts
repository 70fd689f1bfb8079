// The thread that an operation's long work runs in, so that a server goes on answering.
import { rowReadingIn, uploadReading } from '../adapters/feeds/read.ts';
import { serve } from '../store/planning/threads.ts';
import { manualEdits } from './projects/edit.ts';
import { editReplay } from './projects/replay-edits.ts';
import { recipeReading } from './recipes/read-recipe.ts';
import { schedulePricing } from './recipes/schedule-price.ts';
import { planPreview } from './runs/plan-preview.ts';

await serve([
  schedulePricing,
  manualEdits,
  editReplay,
  planPreview,
  recipeReading,
  rowReadingIn('operations'),
  uploadReading,
]);
