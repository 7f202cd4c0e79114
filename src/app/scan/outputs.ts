import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { FixwatchError } from '../../domain/errors.ts';
import { fileBytes, peek } from '../../sources/bytes.ts';
import { readRecording } from '../../sources/recording.ts';
import { trackHeader } from './track-file.ts';

async function holdsRecording(path: string): Promise<boolean> {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  try {
    // An earlier track reads as telemetry, and may be replaced.
    const [head] = await peek(await fileBytes(path, () => {}), trackHeader.length);
    if (head.toString('latin1', 0, trackHeader.length) === trackHeader) return false;
    for await (const batch of readRecording(path)) {
      if (batch.some(({ epoch, sample, navigation }) => (epoch ?? sample ?? navigation) !== null)) return true;
    }
  } catch (error) {
    if (!(error instanceof FixwatchError)) throw error;
  }
  return false;
}

/** `scan --report *.ubx` names a recording as the output by mistake. */
export async function refuseToOverwrite(inputs: string[], outputs: string[]): Promise<void> {
  const taken = new Set(inputs.map((file) => resolve(file)));
  for (const output of outputs) {
    if (taken.has(resolve(output)) || (await holdsRecording(output)))
      throw new FixwatchError('bad-argument', `${output} would be overwritten; give the output another name`);
    taken.add(resolve(output));
  }
}
