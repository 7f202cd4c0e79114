#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Command, CommanderError } from 'commander';
import { printableLines } from '../app/terminal.ts';
import { FixwatchError } from '../domain/errors.ts';
import { packageFile } from '../domain/package-files.ts';
import { runWithinAddressLimit } from './address-limit.ts';
import { addDecode } from './commands/decode.ts';
import { addDemo } from './commands/demo.ts';
import { addDoctor } from './commands/doctor.ts';
import { addEvaluate } from './commands/evaluate.ts';
import { addEvidence } from './commands/evidence.ts';
import { addHistory } from './commands/history.ts';
import { addInject } from './commands/inject.ts';
import { addKafka } from './commands/kafka.ts';
import { addPlannedWork } from './commands/planned-work.ts';
import { addResiduals } from './commands/residuals.ts';
import { addScan } from './commands/scan.ts';
import { addSettings } from './commands/settings.ts';
import { addTrain } from './commands/train.ts';
import { addWatch } from './commands/watch.ts';

// The few records and votes that a status keeps would have V8 put all of them among the long-lived objects.
setFlagsFromString('--no-allocation-site-pretenuring');
// Little survives each collection of young objects, so that helping threads cost more than they save.
setFlagsFromString('--no-parallel-scavenge');

const { version, description } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
const program = new Command('fixwatch')
  .description(description)
  .version(version)
  .showHelpAfterError('Add --help to see the options and an example.')
  .addHelpText('after', '\nExample:\n  fixwatch scan --fixed rooftop.ubx')
  .exitOverride();

for (const add of [
  addScan,
  addWatch,
  addHistory,
  addDemo,
  addDoctor,
  addSettings,
  addDecode,
  addResiduals,
  addKafka,
  addPlannedWork,
  addEvidence,
  addInject,
  addEvaluate,
  addTrain,
]) {
  add(program);
}

// A reader such as `head` may close the pipe early. A terminal that has closed must not end the monitoring.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') process.exit();
  if (error.code !== 'EIO' || !process.stdout.isTTY) throw error;
});
process.stderr.on('error', () => {});

// Node's own status for a crash is 1, which here means an alarm.
function fail(error: unknown): never {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  if (error instanceof FixwatchError) console.error(printableLines(`fixwatch: ${error.message}`));
  else
    console.error(error, `\nThis is a fault in fixwatch ${version}. Please report it with the command that you ran.`);
  process.exit(2);
}

process.on('uncaughtException', fail);
if (!runWithinAddressLimit()) await program.parseAsync().catch(fail);
