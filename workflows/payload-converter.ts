import { defaultPayloadConverter, type PayloadConverter } from '@temporalio/common';

/** A signal that cannot be decoded would wedge its run before any handler saw it. As null, it is judged malformed. */
export const payloadConverter: PayloadConverter = {
  toPayload: (value) => defaultPayloadConverter.toPayload(value),
  fromPayload<T>(payload: Parameters<PayloadConverter['fromPayload']>[0]): T {
    try {
      return defaultPayloadConverter.fromPayload(payload);
    } catch {
      return null as T;
    }
  },
};
