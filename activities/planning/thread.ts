// The thread that a worker's long rehearsals run in.
import { rowReadingIn } from '../../adapters/feeds/read.ts';
import { serve } from '../../store/planning/threads.ts';
import { approvalRehearsal } from '../runs/approval.ts';
import { editing } from '../runs/edit.ts';
import { proposalCheck } from './ask-model.ts';
import { projectReading } from './lookups.ts';
import { planning } from './plan.ts';

await serve([planning, proposalCheck, projectReading, approvalRehearsal, editing, rowReadingIn('planning')]);
