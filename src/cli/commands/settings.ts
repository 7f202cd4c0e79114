import type { Command } from 'commander';
import { withExample, withTopologyOption } from '../options.ts';

export function addSettings(program: Command): void {
  const command = program
    .command('settings')
    .description("check a topology, and list its detectors and each parameter's value, range and meaning")
    .action(async (options) => (await import('../../app/settings.ts')).settings(options));
  withExample(withTopologyOption(command), 'fixwatch settings', 'fixwatch settings --topology site.yaml');
}
