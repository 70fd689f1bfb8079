import { generateKeyPairSync } from 'node:crypto';
import { signerOf, signPack } from '../../domain/tools/plugins/signing.ts';

/** Someone else's pack. It tries to take over an official name, too. */
export const NEON = {
  format: 1,
  name: 'neon',
  version: '1.0.0',
  description: 'Bright things',
  accent: '#ff00aa',
  overlays: Object.fromEntries(
    ['sale-badge', 'call-to-action'].map((name) => [
      name,
      {
        description: 'A badge',
        position: 'top',
        seconds: 1,
        rows: [{ slot: 'text', size: 0.1, colour: 'onAccent', panel: { colour: 'accent' } }],
      },
    ]),
  ),
  looks: { midnight: { description: 'Dark', brightness: -0.2, contrast: 1, saturation: 1, warmth: -0.5 } },
};

export function signedByNewKey(pack) {
  const { privateKey } = generateKeyPairSync('ed25519');
  return { signer: signerOf(privateKey), pack: signPack(pack, privateKey.export({ type: 'pkcs8', format: 'pem' })) };
}
