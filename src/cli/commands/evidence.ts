import type { Command } from 'commander';
import { exitWith } from '../exit.ts';
import { withBrokers, withExample, withTopologyOption } from '../options.ts';

const commands = (): Promise<typeof import('../../app/evidence/evidence.ts')> =>
  import('../../app/evidence/evidence.ts');

const stateOption = ['--state <folder>', 'the state folder of a `watch` or a `run`, if it is not the default'] as const;
const modulesOption = [
  '--run-modules',
  "let the replay run the topology's own detector modules, which are code",
] as const;

const bundleHelp = `
A bundle holds:
  alert.jsonl, report.html                the lines as they were sent, and the report of the replay
  capture.jsonl.gz, state/                the device's input, and its baselines before that and after each restart
  settings/, manifest.json                detectors, fusion rules, your own models and modules, and the versions
  SHA256SUMS, SHA256SUMS.sig, signer.pem  the digests, their Ed25519 signature and its public key

To check one without fixwatch:
  openssl pkeyutl -verify -rawin -pubin -inkey signer.pem -in SHA256SUMS -sigfile SHA256SUMS.sig
  sha256sum -c SHA256SUMS`;

export function addEvidence(program: Command): void {
  const evidence = program.command('evidence').description('export an alarm as a signed bundle, and verify one');
  withExample(
    evidence.addHelpText('after', bundleHelp),
    'fixwatch evidence list',
    'fixwatch evidence export 3fa9c1d27b6e4a05 --out case-17',
    'fixwatch evidence verify case-17',
  );

  const listing = evidence
    .command('list')
    .description('the alarms whose input a state folder or Kafka keeps')
    .option(...stateOption)
    .option('--json', 'print JSON, and nothing else')
    .action(async (options) => {
      await (await commands()).listEvidence(options);
      await exitWith(0);
    });
  withBrokers(withTopologyOption(listing));

  const exporting = evidence
    .command('export')
    .description('write a folder with the capture, state, settings, versions, report and signed digests of an alert')
    .argument('<alert>', "its id; for an incident, export its members' alerts")
    .option('--out <folder>', 'a new folder (default: alert-ID)')
    .option(
      '--key <file>',
      'a private Ed25519 key in PEM (default: ~/.local/state/fixwatch/signing-key.pem, made at first use)',
    )
    .option(...stateOption)
    .option(...modulesOption)
    .action(async (id, options) => exitWith(await (await commands()).exportEvidence(id, options)));
  withBrokers(withTopologyOption(exporting));

  evidence
    .command('verify')
    .description("check a bundle's signature and digests, and replay it; exit status 1 if either fails")
    .argument('<bundle>', 'its folder')
    .option('--signer <fingerprint|file>', 'the key that must have signed it')
    .option(...modulesOption)
    .action(async (bundle, options) => exitWith(await (await commands()).verifyEvidence(bundle, options)));
}
