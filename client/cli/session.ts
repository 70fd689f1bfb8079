import type { Settings } from '../../config/settings.ts';
import { parseEnv } from '../../stack/env.ts';
import { ensureStack } from '../../stack/index.ts';
import { homeOf, loopbackUrl } from '../../stack/paths.ts';
import { readState } from '../../stack/state.ts';
import type { InputOf, OperationName } from '../http.ts';
import type { ConnectOptions, Greenlight, ResultOf } from '../sdk.ts';
import { globalOptions } from './options.ts';
import { print } from './output.ts';
import { showStatus } from './status-line.ts';

const REVIVE_EVERY_MS = 1000;

/**
 * Connects for one command, and keeps the embedded stack alive while it lasts. Only a command that `startsWork`
 * replaces the worker's settings with this shell's, so that looking at a run from another shell never changes them.
 */
export async function withGreenlight<Result>(
  { startsWork = false, ...options }: Pick<ConnectOptions, 'actor' | 'workspace'> & { startsWork?: boolean },
  work: (greenlight: Greenlight) => Promise<Result>,
): Promise<Result> {
  const { server: url, workspace } = globalOptions;
  if (url) {
    const { connectTo } = await import('../remote.ts');
    const greenlight = connectTo({ url, key: parseEnv().GREENLIGHT_KEY, workspace, ...options });
    return work(greenlight).finally(() => {
      showStatus('');
      return greenlight.close();
    });
  }
  const settings = await ensureStack(process.env, { keepWorker: !startsWork });
  const onRenderProgress = (fraction: number) => showStatus(`Rendering, ${Math.round(fraction * 100)}%`);
  const { connectLazily } = await import('./connect.ts');
  const greenlight = await connectLazily(withConsoleAddress(settings), {
    onRenderProgress,
    workspace: workspace || undefined,
    ...options,
  });
  let reviving: Promise<unknown> | undefined;
  const timer = setInterval(() => {
    // If it cannot be revived, the command's own next call says so.
    reviving ??= ensureStack(process.env, { keepWorker: true })
      .catch(() => {})
      .finally(() => (reviving = undefined));
  }, REVIVE_EVERY_MS);
  try {
    return await work(greenlight);
  } finally {
    clearInterval(timer);
    showStatus('');
    await Promise.all([reviving, greenlight.close()]);
  }
}

/** Defaults the public address to the embedded console's, for the sign-in links and webhooks made here. */
function withConsoleAddress(settings: Settings): Settings {
  const { api } = readState(homeOf(settings.env));
  const address = settings.env.GREENLIGHT_PUBLIC_URL ?? (api && loopbackUrl(api.port));
  return { ...settings, env: { ...settings.env, GREENLIGHT_PUBLIC_URL: address } };
}

/** Connects, and prints what `call` resolves to: as JSON, or as `lines` words it. */
export const printResult = <Result>(
  call: (greenlight: Greenlight) => Promise<Result>,
  lines: (result: Result) => string[],
  options = {},
) =>
  withGreenlight(options, async (greenlight) => {
    const result = await call(greenlight);
    showStatus('');
    print(result, () => lines(result));
  });

/** `printResult` for a command that is one operation. */
export const printOperation = <Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  lines: (result: ResultOf<Name>) => string[],
  options = {},
) => printResult((greenlight) => greenlight[name](input as never) as Promise<ResultOf<Name>>, lines, options);
