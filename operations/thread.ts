// The thread that an operation's long work runs in, so that a server goes on answering.
import { rowReadingIn } from '../adapters/feeds/read.ts';
import { serve } from '../store/planning/threads.ts';
import { handEditing, manualEdits, planPreview } from './projects/edit.ts';
import { recipeReading } from './recipes/read-recipe.ts';
import { schedulePricing } from './recipes/schedule-price.ts';

await serve([schedulePricing, manualEdits, handEditing, planPreview, recipeReading, rowReadingIn('operations')]);
