import type { LookupAddress } from 'node:dns';
import type { LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { Refusal } from '../../domain/errors.ts';

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');

/** False for loopback, private, link-local and every other reserved range, and for IPv4 dressed as IPv6. */
export function isPublicIp(text: string): boolean {
  if (!ipaddr.isValid(text)) return false;
  const ip = ipaddr.parse(text);
  return ip.range() === 'unicast' && (ip.kind() === 'ipv4' || ip.match(GLOBAL_IPV6));
}

const refuse = (host: string, why: string) =>
  new Refusal('refused', `Files move only to and from public HTTPS addresses, and ${host || 'this one'} ${why}.`);

/**
 * Whether an address that someone else gave us may be used: `trusted` is the operator's own origin, and `public`
 * holds only if its name also resolves through `publicOnly`. A refusal names the host alone, as the rest may be signed.
 */
export function judgeAddress(address: string, trustedOrigin?: string): 'trusted' | 'public' {
  if (!URL.canParse(address)) throw refuse('', 'is not an address');
  const { protocol, origin, host, hostname, username, password } = new URL(address);
  if (username || password) throw refuse(host, 'comes with a password');
  if (origin === trustedOrigin && /^https?:$/.test(protocol)) return 'trusted';
  if (protocol !== 'https:') throw refuse(host, 'is not HTTPS');
  // A connection to a number looks no name up, so it is judged here.
  const bare = hostname.replace(/^\[|\]$/g, '');
  if (ipaddr.isValid(bare) && !isPublicIp(bare)) throw refuse(host, 'is not public');
  return 'public';
}

/** A socket connects to the very answer that was checked, so a name cannot change between the two. */
export const publicOnly =
  (resolve: (hostname: string) => Promise<LookupAddress[]>): LookupFunction =>
  (hostname, { all }, answer) => {
    resolve(hostname).then(
      (found) => {
        const [first] = found;
        if (!first || !found.every(({ address }) => isPublicIp(address))) answer(refuse(hostname, 'is not public'), '');
        else answer(null, all ? found : first.address, first.family);
      },
      (error) => answer(error, ''),
    );
  };
