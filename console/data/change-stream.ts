import { type Changes, PING_EVERY_MS } from '../../domain/workspaces/changes.ts';

const SILENCE_MS = 2.5 * PING_EVERY_MS;
const [FIRST_RETRY_MS, LAST_RETRY_MS] = [500, 10_000];

/** What the stream says. After `ready`, anything may have changed unheard. */
export type StreamEvent = { type: 'ready' | 'ping' | 'broken' } | { type: 'changed'; changes: Changes };

type TabMessage = StreamEvent | { type: 'claimed'; at: number } | { type: 'released' };

/**
 * Follows the workspace's changes until the returned function is called. A browser opens six connections to an origin
 * for all its tabs, so only the tab that was shown last holds the stream, and it passes each event on to the others.
 */
export function followChanges(listener: (event: StreamEvent) => void): () => void {
  const tabs = new BroadcastChannel('changes');
  const tell = (message: TabMessage) => tabs.postMessage(message);
  const listening = new AbortController();
  let source: EventSource | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let [claimedAt, retryMs] = [0, FIRST_RETRY_MS];

  function close() {
    source?.close();
    source = undefined;
  }
  function after(ms: number, action: () => void) {
    clearTimeout(timer);
    timer = setTimeout(action, ms);
  }
  /** A dead line, or a frozen tab that holds the stream, raises no error. */
  const watchForSilence = () => after(SILENCE_MS, reconnect);

  function pass(event: StreamEvent) {
    retryMs = FIRST_RETRY_MS;
    watchForSilence();
    listener(event);
    tell(event);
  }
  /** EventSource itself gives up on any reply but 200, such as a proxy's 502. */
  function reconnect() {
    if (source) tell({ type: 'broken' });
    close();
    listener({ type: 'broken' });
    after(retryMs * (1 + Math.random()), claim);
    retryMs = Math.min(2 * retryMs, LAST_RETRY_MS);
  }
  function claim() {
    if (document.hidden) return;
    close();
    // Of two tabs that claim at once, the fraction picks one.
    claimedAt = Date.now() + Math.random();
    tell({ type: 'claimed', at: claimedAt });
    source = new EventSource('/v1/changes');
    source.addEventListener('ready', () => pass({ type: 'ready' }));
    source.addEventListener('ping', () => pass({ type: 'ping' }));
    source.addEventListener('changed', ({ data }) => pass({ type: 'changed', changes: JSON.parse(data) }));
    source.addEventListener('error', reconnect);
    watchForSilence();
  }
  function release() {
    if (source) tell({ type: 'released' });
    close();
    clearTimeout(timer);
  }

  tabs.onmessage = ({ data: message }: MessageEvent<TabMessage>) => {
    if (document.hidden) return;
    if (message.type === 'released') return source ?? claim();
    watchForSilence();
    if (message.type !== 'claimed') return message.type === 'broken' && source ? undefined : listener(message);
    if (message.at > claimedAt) close();
  };
  document.addEventListener('visibilitychange', () => (document.hidden ? release() : claim()), listening);
  addEventListener('pagehide', release, listening);
  addEventListener('online', claim, listening);
  claim();
  return () => {
    listening.abort();
    release();
    tabs.close();
  };
}
