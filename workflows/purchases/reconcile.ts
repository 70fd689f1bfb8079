import { remote } from '../activities.ts';

/** `greenlight credits reconcile`. It is a workflow so that it runs on a worker, which has the providers' keys. */
export const reconcileCharges = () => remote.settleAllCharges();
