import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { FixwatchError, problemOf } from '../../domain/errors.ts';
import { table } from '../../domain/table.ts';
import {
  type Evidence,
  evidenceFolderOf,
  type KeptAlarm,
  keptAlarms,
  keptEvidence,
} from '../../store/evidence/kept.ts';
import { loadTopology } from '../../topology/topology.ts';
import type { KafkaOptions } from '../connect.ts';
import { defaultFolders } from '../state-folder.ts';
import { describeAlert, print, printable } from '../terminal.ts';
import { writeBundle } from './bundle.ts';
import { readManifest } from './manifest.ts';
import { type Replay, replayBundle } from './replay.ts';
import { checkSignature, expectedSigner, signBundle, signingKey } from './signature.ts';

export interface ExportOptions extends KafkaOptions {
  state?: string;
  out?: string;
  key?: string;
  runModules?: boolean;
}

export interface VerifyOptions {
  signer?: string;
  runModules?: boolean;
}

function keptIn(state: string | undefined): { folder: string; alarm: KeptAlarm }[] {
  const folders = (state === undefined ? defaultFolders('watch') : [state]).map(evidenceFolderOf);
  try {
    if (state !== undefined) readdirSync(state);
    return folders.flatMap((folder) => keptAlarms(folder).map((alarm) => ({ folder, alarm })));
  } catch (error) {
    throw new FixwatchError('unavailable', `${state ?? 'the state folder'}: ${problemOf(error)}`);
  }
}

export async function listEvidence(options: KafkaOptions & { state?: string; json?: boolean }): Promise<void> {
  const { state, json } = options;
  const topology = loadTopology(options.topology);
  const alarms =
    state === undefined && (options.brokers ?? topology.kafka.brokers) !== undefined
      ? await (await import('./from-kafka.ts')).alarmsOnKafka(topology, options)
      : keptIn(state).map(({ alarm }) => alarm);
  const rows = alarms.map(({ id, device, lines }) => {
    const last = lines[lines.length - 1];
    return { id, device, cause: last.cause, from: lines[0].utc, to: last.state === 'resolved' ? last.utc : null };
  });
  const cells = rows.map((row) => Object.values(row).map((cell) => (cell ? printable(String(cell)) : null)));
  if (json) await print(rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  else if (rows.length === 0) await print('No evidence of an alarm is kept.\n');
  else await print(`${table(['alert', 'device', 'cause', 'from', 'to'], cells)}\n`);
}

async function findEvidence(id: string, options: ExportOptions): Promise<Evidence> {
  const topology = loadTopology(options.topology);
  if (options.state === undefined && (options.brokers ?? topology.kafka.brokers) !== undefined)
    return (await import('./from-kafka.ts')).evidenceOnKafka(id, topology, options);
  const found = keptIn(options.state).find(({ alarm }) => alarm.id === id);
  if (found) return keptEvidence(found.folder, found.alarm);
  throw new FixwatchError(
    'bad-argument',
    `no evidence of an alert "${id}" is kept; \`fixwatch evidence list\` names the alarms, and an incident is exported by those of its members`,
  );
}

function describeReplay({ lines, differing }: Replay): string {
  const likeness = differing.length === 0 ? 'in every field' : `but for: ${differing.join(', ')}`;
  return `It replays to the same alert, ${likeness}.\n${lines.map((line) => `  ${describeAlert(line)}\n`).join('')}`;
}

/** Gives the exit status: 1 for a bundle that is written but does not replay to its alert. */
export async function exportEvidence(given: string, options: ExportOptions): Promise<number> {
  const id = given.trim().toLowerCase();
  const evidence = await findEvidence(id, options);
  const key = signingKey(options.key);
  const bundle = options.out ?? `alert-${id.replace(/\W/g, '')}`;
  if (existsSync(bundle)) throw new FixwatchError('bad-argument', `${bundle}: it exists; give a new name with --out`);
  try {
    mkdirSync(bundle, { recursive: true });
    const replay = await writeBundle(bundle, evidence, options.runModules);
    await print(`Wrote ${printable(bundle)}, signed by ${await signBundle(bundle, key)}.\n`);
    await print(replay.problem === null ? describeReplay(replay) : `It will not verify: ${replay.problem}.\n`);
    return Number(replay.problem !== null);
  } catch (error) {
    if (existsSync(bundle)) rmSync(bundle, { recursive: true });
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    throw new FixwatchError('unavailable', `${(error as NodeJS.ErrnoException).path ?? bundle}: ${problemOf(error)}`);
  }
}

/** Gives the exit status: 1 when it fails. Nothing of the bundle is parsed before its signature holds. */
export async function verifyEvidence(bundle: string, { signer, runModules }: VerifyOptions): Promise<number> {
  const expected = signer === undefined ? null : expectedSigner(signer);
  if (!statSync(bundle, { throwIfNoEntry: false })?.isDirectory() || !existsSync(join(bundle, 'manifest.json')))
    throw new FixwatchError('bad-argument', `${bundle}: give the folder that \`evidence export\` wrote, unpacked`);
  async function fail(problem: string): Promise<number> {
    await print(`FAILED: ${printable(problem)}.\n`);
    return 1;
  }
  const signed = await checkSignature(bundle);
  if ('problem' in signed) return fail(signed.problem);
  if (expected !== null && signed.signer !== expected) return fail(`it is signed by another key, ${signed.signer}`);
  const replay = await replayBundle(bundle, readManifest(bundle), { runModules });
  if (replay.problem !== null) return fail(`its files are as signed, but ${replay.problem}`);
  const doubt = expected === null ? ' Anyone can sign, so check that key with --signer.' : '';
  await print(`OK: every file is as signed by ${signed.signer}.${doubt}\n${describeReplay(replay)}`);
  return 0;
}
