import { coarsenessOf, describeTime } from '../../fusion/time-wording.ts';
import { Feed, type SourceResult } from '../../sources/live/feed.ts';
import { resolveSources } from '../../sources/live/source.ts';
import type { ReadOptions } from '../../sources/recording.ts';
import { loadInventory, type SiteOptions } from '../../topology/inventory.ts';
import { compileTopology } from '../../topology/pipeline.ts';
import { loadTopology } from '../../topology/topology.ts';
import { stopSignal } from '../stop-signal.ts';
import { print, printable, printProblem } from '../terminal.ts';
import { adviceFor, spellRate } from './advice.ts';
import { type CheckTally, type Content, FeedSummary } from './feed-summary.ts';

export interface DoctorOptions extends SiteOptions, ReadOptions {
  topology: string;
  seconds: number;
}

const mostDevicesShown = 20;
/** These come now and then, and a rate says nothing about them. */
const occasional: Content[] = ['date', 'ephemerides', 'waypoints'];

const judgeable: Content[] = ['fixes', 'C/N0', 'pseudoranges', 'reference clock'];

function listCounts(counts: Map<string, number>): string {
  return [...counts].map(([name, count]) => `${name} (${count})`).join(', ');
}

function describeSource({ source, notes }: SourceResult): string[] {
  const lines = [`${source.label}: ${notes.format ?? 'nothing came, or nothing of a known format'}`];
  if (notes.messages.size > 0) lines.push(`  Messages: ${listCounts(new Map([...notes.messages].sort()))}`);
  if (notes.rejects.size > 0) lines.push(`  Skipped: ${listCounts(notes.rejects)}`);
  return lines;
}

function commonestReason({ abstentions }: CheckTally): string {
  return [...abstentions].reduce((most, each) => (each[1] > most[1] ? each : most))[0];
}

/** A line for each value of `keyOf`, with its checks by detector. */
function listChecks(tallies: CheckTally[], keyOf: (tally: CheckTally) => string): [key: string, checks: string][] {
  const groups = new Map<string, Map<string, string[]>>();
  for (const tally of tallies) {
    const detectors = groups.get(keyOf(tally)) ?? new Map<string, string[]>();
    groups.set(keyOf(tally), detectors.set(tally.detector, [...(detectors.get(tally.detector) ?? []), tally.check]));
  }
  return [...groups].map(([key, detectors]) => [
    key,
    [...detectors].map(([detector, checks]) => `${detector} (${checks.join(', ')})`).join(', '),
  ]);
}

function timeLines({ status }: FeedSummary): string[] {
  if (!status?.time) return [];
  const coarseness = coarsenessOf(status);
  return [
    `  Time: ${describeTime(status.time, status.site)}`,
    ...(coarseness ? [`  Time is unknown: ${coarseness}`] : []),
  ];
}

function describeDevice(summary: FeedSummary, results: SourceResult[]): string[] {
  const { device, kind, epochs, durationS, contents } = summary;
  const carried = [...contents.keys()].map((content) =>
    occasional.includes(content) ? content : `${content} (${spellRate(summary.rateHz(content))})`,
  );
  const tallies = [...summary.checks.values()];
  const working = listChecks(
    tallies.filter(({ judged }) => judged > 0),
    ({ detector }) => detector,
  ).map(([, checks]) => `    ${checks}`);
  const blind = listChecks(
    tallies.filter(({ judged }) => judged === 0),
    commonestReason,
  ).map(([reason, checks]) => `    ${checks}: ${reason}`);
  const notes = results.filter(({ devices }) => devices.has(device)).map((result) => result.notes);
  const advice = adviceFor(summary, notes).map(({ gap, serves, remedy }) => `    ${gap} (for ${serves}): ${remedy}`);
  const section = (title: string, lines: string[]): string[] => (lines.length === 0 ? [] : [`  ${title}:`, ...lines]);
  return [
    '',
    `Device ${device}: a ${kind}, ${epochs} epochs over ${Math.round(durationS)} s`,
    `  Carries: ${carried.join(', ') || 'nothing that the detectors use'}`,
    ...timeLines(summary),
    ...section('Checks that work', working),
    ...section('Checks that could not judge', blind),
    ...section('To close the gaps', advice),
  ];
}

/** Gives the exit status: 2 if there was no GNSS data to examine, or some source gave nothing. */
export async function doctor(given: string[], options: DoctorOptions): Promise<number> {
  const topology = loadTopology(options.topology);
  const inventory = loadInventory(topology, options);
  const sources = resolveSources(given, topology).map((source) => ({ ...source, speed: Number.POSITIVE_INFINITY }));
  const pipeline = (await compileTopology(topology))();
  const stop = new AbortController();
  stopSignal().addEventListener('abort', () => stop.abort());
  if (sources.some(({ scheme }) => scheme !== 'file')) {
    console.error(`Listening for ${options.seconds} s.`);
    setTimeout(() => stop.abort(), 1000 * options.seconds).unref();
  }

  const summaries = new Map<string, FeedSummary>();
  const feed = { session: '', inventory, signal: stop.signal, readOptions: options, onNotice: printProblem };
  const results = await new Feed(sources, feed, (records) => {
    const outputs = pipeline.process(records);
    for (const judged of outputs.judged) {
      const summary = summaries.get(judged.frame.device) ?? new FeedSummary(judged.frame);
      summaries.set(summary.device, summary);
      summary.take(judged);
    }
    for (const status of outputs.statuses) (summaries.get(status.device) as FeedSummary).status = status;
  }).run();

  const devices = [...summaries.values()];
  const lines = [
    ...results.flatMap(describeSource),
    ...devices.slice(0, mostDevicesShown).flatMap((summary) => describeDevice(summary, results)),
  ];
  if (devices.length > mostDevicesShown) lines.push('', `And ${devices.length - mostDevicesShown} more devices.`);
  const hasData = devices.some(({ contents }) => judgeable.some((content) => contents.has(content)));
  if (!hasData)
    lines.push(
      '',
      'No GNSS fixes or signals came. Check the source and its settings; docs/inputs.md lists the messages that fixwatch reads.',
    );
  await print(`${lines.map(printable).join('\n')}\n`);
  return hasData && !results.some(({ failed, notes }) => failed || notes.format === null) ? 0 : 2;
}
