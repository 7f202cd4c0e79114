import { appendFileSync, cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Recorder } from '../../console/recorder.ts';
import { reportPage } from '../../console/report-page.ts';
import { tallyOf } from '../../console/tally.ts';
import { FixwatchError } from '../../domain/errors.ts';
import type { Outputs } from '../../domain/outputs.ts';
import { packageVersion } from '../../domain/package-files.ts';
import type { Site } from '../../domain/records.ts';
import type { FramingState } from '../../features/framing.ts';
import { captureLine } from '../../formats/jsonl/write.ts';
import type { Evidence } from '../../store/evidence/kept.ts';
import { type Snapshot, unpack } from '../../store/saved-state.ts';
import { type DetectionSettings, digestOfPath } from '../../topology/detection-settings.ts';
import { printProblem } from '../terminal.ts';
import { bundleFiles, bundleVersion, type Manifest } from './manifest.ts';
import { type Replay, refuseModule, replayBundle } from './replay.ts';

const memberLength = 2 ** 20;

function write(bundle: string, name: string, content: string | Buffer): string {
  mkdirSync(dirname(join(bundle, name)), { recursive: true });
  writeFileSync(join(bundle, name), content);
  return name;
}

const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** Gives the topology's file. A user's models and modules lie beside it. */
function writeSettings(bundle: string, folder: string, { topology, paths }: DetectionSettings): string {
  const detectors = structuredClone(topology.detectors);
  for (const [place, { detector, setting, path, digest, base64 }] of paths.entries()) {
    const name = `${place + 1}/${basename(path)}`;
    detectors[detector][setting] = name;
    if (base64 !== null) write(bundle, join(folder, name), Buffer.from(base64, 'base64'));
    else if (digest !== null && digestOfPath(path) === digest)
      cpSync(path, join(bundle, folder, name), { recursive: true, dereference: true });
    else printProblem(path, 'it is not here as it was at the alarm, so the bundle lacks it');
    // So that Node.js tells the kind of module by its text, wherever the bundle lies.
    if (setting === 'module') write(bundle, join(folder, 'package.json'), '{}\n');
  }
  return write(bundle, `${folder}/topology.json`, jsonText({ ...topology, detectors }));
}

/** For `scan`, which has only the capture. */
function siteIn(snapshot: Buffer | null): Site | null {
  const framing = snapshot && unpack<Snapshot>(snapshot)?.stages.find(([name]) => name === 'prepare');
  return framing ? (framing[2] as FramingState).site : null;
}

async function writeParts(bundle: string, { stretches }: Evidence, runModules: boolean): Promise<Manifest['parts']> {
  const parts: Manifest['parts'] = [];
  const topologies = new Map<string, string>();
  let text = '';
  let first = true;
  function flush(): void {
    appendFileSync(join(bundle, bundleFiles.capture), gzipSync(text));
    text = '';
  }
  for await (const { follows, snapshot, settings, records } of stretches) {
    if (!follows || parts.length === 0) {
      if (!runModules && settings.paths.some(({ setting }) => setting === 'module')) refuseModule();
      const key = JSON.stringify(settings);
      const topology = topologies.get(key) ?? writeSettings(bundle, `settings/${topologies.size + 1}`, settings);
      topologies.set(key, topology);
      const state = snapshot && write(bundle, `state/${parts.length + 1}.bin`, snapshot);
      parts.push({ records: 0, state, topology, recordedWith: settings.versions });
    }
    let site = first ? siteIn(snapshot) : null;
    for await (const batch of records) {
      for (const record of batch) {
        text += captureLine(site && !record.peer ? { ...record, site: record.site ?? site } : record, first);
        first = false;
        if (!record.peer) site = null;
      }
      parts[parts.length - 1].records += batch.length;
      if (text.length >= memberLength) flush();
    }
  }
  if (first) throw new FixwatchError('unavailable', 'the input of this alert is no longer kept');
  flush();
  return parts;
}

async function replayIntoReport(bundle: string, manifest: Manifest, runModules: boolean): Promise<Replay> {
  const recorder = new Recorder();
  const span = { epochs: 0, fromS: Number.POSITIVE_INFINITY, toS: 0 };
  function observe(outputs: Outputs): void {
    recorder.observe(outputs);
    for (const { frame } of outputs.judged) {
      span.epochs += Number(frame.epoch !== null);
      span.fromS = Math.min(span.fromS, frame.timeS);
      span.toS = frame.timeS;
    }
  }
  const replay = await replayBundle(bundle, manifest, { runModules, observe });
  const file = {
    file: `alert ${manifest.alert} on ${manifest.device}`,
    format: 'JSON Lines',
    problem: replay.problem,
    ...tallyOf(replay.lines),
    partlyRead: false,
    epochs: span.epochs,
    durationS: Math.max(0, span.toS - span.fromS),
    notes: [],
    ...recorder.finish(),
  };
  write(bundle, bundleFiles.report, reportPage({ version: packageVersion(), files: [file] }));
  return replay;
}

/** Fills an empty folder, and replays what it wrote. A replay that fails costs only the report. */
export async function writeBundle(bundle: string, evidence: Evidence, runModules = false): Promise<Replay> {
  const { device, lines } = evidence;
  const manifest: Manifest = {
    bundleVersion,
    alert: lines[0].id,
    device,
    exportedAt: new Date().toISOString(),
    exportedWith: { fixwatch: packageVersion(), node: process.versions.node },
    parts: await writeParts(bundle, evidence, runModules),
  };
  write(bundle, bundleFiles.manifest, jsonText(manifest));
  write(bundle, bundleFiles.lines, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
  try {
    return await replayIntoReport(bundle, manifest, runModules);
  } catch (error) {
    if (!(error instanceof FixwatchError)) throw error;
    return { lines: [], problem: error.message, differing: [] };
  }
}
