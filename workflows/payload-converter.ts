import { defaultPayloadConverter, type PayloadConverter, type TypeInfo } from '@temporalio/common';

const HINT = 'error-if-undecodable';

/** Marks a signal's argument. Throwing while decoding one would fail every workflow task before a handler could refuse it. */
export const ERROR_IF_UNDECODABLE: TypeInfo = { payloadConverterHint: { converter: HINT } };

/** Temporal's default, except that a marked payload that cannot be decoded gives its `Error` and does not throw. */
export const payloadConverter: PayloadConverter = {
  toPayload: (value, context) => defaultPayloadConverter.toPayload(value, context),
  fromPayload(payload, context, hint) {
    try {
      return defaultPayloadConverter.fromPayload(payload, context);
    } catch (cause) {
      if (hint?.converter !== HINT) throw cause;
      return new Error('The payload cannot be decoded.', { cause }) as never;
    }
  },
};
