import { createReadStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline as pipe } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { alertJson } from '../../domain/alerts.ts';
import { FixwatchError, messageOf } from '../../domain/errors.ts';
import type { Outputs } from '../../domain/outputs.ts';
import { packageVersion } from '../../domain/package-files.ts';
import type { Alert, InputRecord } from '../../domain/records.ts';
import { recordFromJson } from '../../formats/jsonl/reader.ts';
import type { AlertLineJson } from '../../store/evidence/kept.ts';
import { restoreSnapshot, type Snapshot, unpack } from '../../store/saved-state.ts';
import { loadOwnDetector } from '../../topology/own-detector.ts';
import { compileTopology, type Pipeline } from '../../topology/pipeline.ts';
import { loadTopology } from '../../topology/topology.ts';
import { bundleFiles, type Manifest } from './manifest.ts';

export interface Replay {
  /** The alert's lines, as the replay gave them. */
  lines: Alert[];
  /** Why it is not the same alert, or null. */
  problem: string | null;
  /** The fields that differ in an alert that is otherwise the same. */
  differing: string[];
}

/** What makes two lines the same line. */
const identity = ['state', 'severity', 'cause', 'gnssTime', 'receivedAt', 'uptimeS'];
const batchSize = 256;

export function refuseModule(): never {
  throw new FixwatchError(
    'bad-argument',
    "this alert's topology has a detector module, which a replay runs as code; add --run-modules if you trust it",
  );
}

/** Another processor may round the last digits otherwise. */
function roughly(value: unknown): string | undefined {
  return JSON.stringify(value, (_, part) => (typeof part === 'number' ? Number(part.toPrecision(9)) : part));
}

function compare(told: AlertLineJson[], lines: Alert[], { parts }: Manifest): Replay {
  const differing = new Set<string>();
  for (const line of told) {
    const found = lines.findLast(({ revision }) => revision === line.revision);
    const again: Record<string, unknown> = found ? alertJson(found) : {};
    const fields = Object.keys(line).filter((field) => roughly(line[field]) !== roughly(again[field]));
    for (const field of fields) differing.add(field);
    if (!fields.some((field) => identity.includes(field))) continue;
    const other = parts.find(({ recordedWith }) => recordedWith.fixwatch !== packageVersion())?.recordedWith.fixwatch;
    const advice = other ? `; use fixwatch ${other}, which recorded it` : '';
    return { lines, problem: `the replay does not give line ${line.revision} of the alert${advice}`, differing: [] };
  }
  return { lines, problem: told.length === 0 ? 'it holds no alert line' : null, differing: [...differing] };
}

function restore({ stages }: Pipeline, file: string): void {
  const snapshot = unpack<Snapshot>(readFileSync(file));
  if (snapshot === null) throw new FixwatchError('bad-input', `${file} is damaged`);
  restoreSnapshot(stages, snapshot);
}

async function* recordsOf(file: string): AsyncGenerator<InputRecord> {
  const input = pipe(createReadStream(file), createGunzip(), () => {});
  try {
    for await (const line of createInterface({ input })) yield recordFromJson(JSON.parse(line), '');
  } catch (error) {
    throw new FixwatchError('bad-input', `${file}: ${messageOf(error)}`);
  }
}

/** Runs a bundle's capture from its saved state, under its settings, and compares the outcome with its alert. */
export async function replayBundle(
  bundle: string,
  manifest: Manifest,
  { runModules, observe }: { runModules?: boolean; observe?(outputs: Outputs): void },
): Promise<Replay> {
  const records = recordsOf(join(bundle, bundleFiles.capture));
  const compiled = new Map<string, () => Pipeline>();
  const lines: Alert[] = [];
  for (const { topology, state, records: count } of manifest.parts) {
    const newPipeline =
      compiled.get(topology) ??
      (await compileTopology(loadTopology(join(bundle, topology), [], runModules ? loadOwnDetector : refuseModule)));
    compiled.set(topology, newPipeline);
    const pipeline = newPipeline();
    if (state !== null) restore(pipeline, join(bundle, state));
    const batch: InputRecord[] = [];
    for (let left = count; left-- > 0; ) {
      const { value } = await records.next();
      if (!value)
        throw new FixwatchError('bad-input', `${bundle}: the capture has fewer records than the manifest says`);
      if (batch.push(value) < batchSize && left > 0) continue;
      const outputs = pipeline.process(batch.splice(0));
      lines.push(...outputs.alerts.filter(({ id }) => id === manifest.alert));
      observe?.(outputs);
    }
  }
  await records.return(undefined);
  const told = readFileSync(join(bundle, bundleFiles.lines), 'utf8').split('\n').filter(Boolean);
  return compare(
    told.map((line) => JSON.parse(line)),
    lines,
    manifest,
  );
}
