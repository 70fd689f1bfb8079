import { ifShort, inThread, type Movable } from '../store/planning/threads.ts';
import type { Caller } from './operation.ts';

/** Does work on this event loop, or again in a thread if it turns out to be long. */
export const offLoopIfLong = <Input, Output>(
  caller: Caller,
  work: Movable<Input, Output>,
  input: Input,
): Promise<Output> =>
  ifShort(
    caller,
    (here) => work.run(here, input),
    () => inThread(caller, work, input),
  );
