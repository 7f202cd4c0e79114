import { FixwatchError } from '../domain/errors.ts';
import { table } from '../domain/table.ts';
import { trainConvnet } from '../training/convnet.ts';
import { requireTensorflow } from '../training/tensorflow.ts';
import { print, printable } from './terminal.ts';
import { openReporter, refuse, sourcesAt, type TrainOptions } from './train.ts';

const ownOptions = ['out', 'seed', 'only', 'simulate', 'epochs'];

export async function trainVelocityModel(paths: string[], options: TrainOptions): Promise<void> {
  const foreign = Object.keys(options).filter((name) => !ownOptions.includes(name));
  refuse(options, foreign as (keyof TrainOptions)[], 'does not apply to convnet');
  // The labels are a filter's estimates, which a false fix would spoil.
  const sources = sourcesAt(paths, options.only).filter(({ attacks }) => attacks.length === 0);
  if (sources.length === 0 && (paths.length > 0 || !options.simulate))
    throw new FixwatchError('bad-argument', 'nothing to train on; give clean flights, a list of them, or --simulate');
  requireTensorflow();
  const reporter = openReporter();
  const losses = await trainConvnet({ ...options, sources }, reporter).finally(reporter.clear);
  const rows = Object.entries(losses).map(([depth, loss]) => [depth, loss.toFixed(3)]);
  await print(
    `${table(['depth', 'training loss'], rows)}\n\nWrote each depth to ${printable(options.out)}. Name that folder as the \`model\` of the inertial detector.\n`,
  );
}
