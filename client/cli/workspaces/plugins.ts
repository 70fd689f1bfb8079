import { generateKeyPairSync } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { Argument, type Command } from 'commander';
import { replaceFile } from '../../../adapters/files/out-file.ts';
import { Refusal } from '../../../domain/errors.ts';
import type { ResultOf } from '../../sdk.ts';
import { readJson } from '../input.ts';
import { subcommand } from '../options.ts';
import { bold, dim, padded, print, yellow } from '../output.ts';
import { printOperation, printResult } from '../session.ts';

const signing = () => import('../../../domain/tools/plugins/signing.ts');

function pluginLines({ policy, trustedSigners, plugins }: ResultOf<'listPlugins'>, inFull = true): string[] {
  const packs = plugins.flatMap(({ name, version, official, signer, barred, ...pack }) => [
    ...(inFull ? [''] : []),
    `${bold(name)} ${version} ${dim(official ? 'official' : signer ? `signed by ${signer}` : 'not signed')}`,
    ...(barred
      ? [`  ${yellow(barred)}`]
      : (inFull ? (['overlays', 'motions', 'looks'] as const) : []).flatMap((kind) =>
          pack[kind].map(
            (entry) => `  ${padded(kind.slice(0, -1), 8)} ${padded(entry.name, 16)} ${dim(entry.description)}`,
          ),
        )),
  ]);
  return [`Policy: ${policy}`, ...trustedSigners.map((signer) => `Trusted: ${signer}`), ...packs];
}

const briefPluginLines = (all: Parameters<typeof pluginLines>[0]) => pluginLines(all, false);

const changePluginSettings = (changes: (trusted: string[]) => Record<string, string | string[]>) =>
  printResult(async (greenlight) => {
    await greenlight.changeSettings(changes((await greenlight.getSettings()).trustedSigners));
    return greenlight.listPlugins();
  }, briefPluginLines);

const refuseFile = (path: string) => (error: NodeJS.ErrnoException) => {
  throw new Refusal(
    'bad_input',
    error.code === 'EEXIST' ? `${path} is already there.` : `${path} cannot be opened (${error.code}).`,
  );
};

/** The commands for authors of packs work on files alone, and start no stack. */
function addAuthoring(plugin: Command): void {
  subcommand(plugin, 'keygen <file>', 'write a new private key to a file, and print its public key').action(
    async (file) => {
      const { privateKey } = generateKeyPairSync('ed25519');
      await writeFile(file, privateKey.export({ type: 'pkcs8', format: 'pem' }), { flag: 'wx', mode: 0o600 }).catch(
        refuseFile(file),
      );
      const signer = (await signing()).signerOf(privateKey);
      print({ signer }, () => [signer]);
    },
  );

  subcommand(plugin, 'sign <file>', 'sign a pack, in place')
    .requiredOption('--key <file>', 'an Ed25519 private key, as PEM')
    .action(async (file, { key }) => {
      const signed = (await signing()).signPack(
        await readJson(file),
        await readFile(key, 'utf8').catch(refuseFile(key)),
      );
      await replaceFile(file, (temporary) => writeFile(temporary, `${JSON.stringify(signed, null, 2)}\n`));
      print({ signer: signed.signature.key }, () => [`Signed by ${signed.signature.key}`]);
    });

  plugin
    .command('verify <file>')
    .description("check a pack's form and its signature; it fails if the pack is not signed")
    .action(async (file) => {
      const { pack, signer } = (await signing()).verifyPack(await readJson(file));
      if (!signer) throw new Refusal('refused', `${pack.name} ${pack.version} is well formed, but is not signed.`);
      print({ name: pack.name, version: pack.version, signer }, () => [
        `${pack.name} ${pack.version} is signed by ${signer}`,
      ]);
    });
}

export function addPluginCommands(program: Command): void {
  const plugin = subcommand(program, 'plugin', 'list, install, sign or verify packs of overlays, motions and looks');
  plugin
    .command('list', { isDefault: true })
    .description('list the plugins, and what is in them')
    .action(() => printOperation('listPlugins', {}, pluginLines));
  subcommand(plugin, 'install <file>', 'install a pack, or replace the one of its name').action((file) =>
    printResult(async (greenlight) => greenlight.installPlugin({ pack: await readJson(file) }), briefPluginLines),
  );
  subcommand(plugin, 'remove <name>', 'remove a pack; projects keep what it added').action((name) =>
    printOperation('removePlugin', { name }, briefPluginLines),
  );
  subcommand(plugin, 'policy', 'set which plugins may be used')
    .addArgument(new Argument('<policy>').choices(['official', 'signed', 'any']))
    .action((pluginPolicy) => changePluginSettings(() => ({ pluginPolicy })));
  subcommand(plugin, 'trust <signer>', 'trust a public key under the signed policy').action((signer) =>
    changePluginSettings((trusted) => ({ trustedSigners: [...new Set([...trusted, signer])] })),
  );
  subcommand(plugin, 'distrust <signer>', 'stop trusting a public key').action((signer) =>
    changePluginSettings((trusted) => {
      if (!trusted.includes(signer)) throw new Refusal('not_found', 'That key is not one of the trusted signers.');
      return { trustedSigners: trusted.filter((each) => each !== signer) };
    }),
  );
  addAuthoring(plugin);
}
