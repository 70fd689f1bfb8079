import type { LookupAddress } from 'node:dns';
import type { LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { Refusal } from '../../domain/errors.ts';

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');

/** False for loopback, private, link-local and every other reserved range, and for IPv4 mapped into IPv6. */
export function isPublicIp(text: string): boolean {
  if (!ipaddr.isValid(text)) return false;
  const ip = ipaddr.parse(text);
  return ip.range() === 'unicast' && (ip.kind() === 'ipv4' || ip.match(GLOBAL_IPV6));
}

const notAllowed = (host: string, why: string) =>
  new Refusal('refused', `Files move only to and from public HTTPS addresses, and ${host || 'this one'} ${why}.`);

/**
 * Classifies a URL that someone else gave us, or refuses it. `trusted` is the operator's own origin. A `public` one
 * must also be resolved through `publicOnly`. A refusal names only the host, as the rest may hold a signature.
 */
export function classifyUrl(address: string, trustedOrigin?: string): 'trusted' | 'public' {
  if (!URL.canParse(address)) throw notAllowed('', 'is not an address');
  const { protocol, origin, host, hostname, username, password } = new URL(address);
  if (username || password) throw notAllowed(host, 'comes with a password');
  if (origin === trustedOrigin && /^https?:$/.test(protocol)) return 'trusted';
  if (protocol !== 'https:') throw notAllowed(host, 'is not HTTPS');
  // An IP literal skips the DNS lookup, so it has to be checked here.
  const bare = hostname.replace(/^\[|\]$/g, '');
  if (ipaddr.isValid(bare) && !isPublicIp(bare)) throw notAllowed(host, 'is not public');
  return 'public';
}

/** A DNS lookup that refuses private addresses. The socket uses the checked answer, so rebinding cannot work. */
export const publicOnly =
  (resolve: (hostname: string) => Promise<LookupAddress[]>): LookupFunction =>
  (hostname, { all }, answer) => {
    resolve(hostname).then(
      (found) => {
        const [first] = found;
        if (!first || !found.every(({ address }) => isPublicIp(address)))
          answer(notAllowed(hostname, 'is not public'), '');
        else answer(null, all ? found : first.address, first.family);
      },
      (error) => answer(error, ''),
    );
  };
