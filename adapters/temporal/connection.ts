import { readFileSync } from 'node:fs';
import type { Settings } from '../../config/settings.ts';
import { Refusal } from '../../domain/errors.ts';

function read(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new Refusal(
      'configuration',
      `The TLS file ${path} cannot be read (${(error as NodeJS.ErrnoException).code}).`,
    );
  }
}

/** For both of Temporal's kinds of connection. Where `tls` is unset, an API key turns it on. */
export function connectionOptions({ address, apiKey, tls }: Settings['temporal']) {
  if (!tls) return { address, apiKey, tls };
  const { caPath, certPath, keyPath, serverName } = tls;
  return {
    address,
    apiKey,
    tls: {
      serverNameOverride: serverName,
      serverRootCACertificate: caPath ? read(caPath) : undefined,
      clientCertPair: certPath && keyPath ? { crt: read(certPath), key: read(keyPath) } : undefined,
    },
  };
}
