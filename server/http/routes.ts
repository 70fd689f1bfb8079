import { z } from 'zod';
import type { Operation } from '../../operations/operation.ts';
import { OPERATIONS } from '../../operations/table.ts';

export interface HttpRoute {
  name: string;
  operation: Operation;
  method: string;
  /** With `{field}` for each field of the input that it carries. */
  path: string;
}

export const REMOTE_OPERATIONS = Object.entries<Operation>(OPERATIONS).filter(([, { local }]) => !local);

/** An operation's own route comes first, if it has one. */
export const routesOf = ([name, operation]: [string, Operation]): HttpRoute[] =>
  [operation.route ?? [], `POST /operations/${name}`].flat().map((route) => {
    const [method = '', path] = route.split(' ');
    return { name, operation, method, path: `/v1${path}` };
  });

export const takesBody = (method: string): boolean => method !== 'GET' && method !== 'DELETE';

export const inputSchemaOf = ({ input }: Pick<Operation, 'input'>) =>
  z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
