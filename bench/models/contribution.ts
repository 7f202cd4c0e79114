import { trainingReceivers } from '../../scripts/training-recordings.ts';
import type { Judged } from '../../src/domain/outputs.ts';
import type { Alert, InputRecord } from '../../src/domain/records.ts';
import { median } from '../../src/domain/statistics.ts';
import { table } from '../../src/domain/table.ts';
import { isAttack } from '../../src/domain/votes.ts';
import { replay } from '../../src/evaluation/replay.ts';
import { alarmSpans, scoreAttack } from '../../src/evaluation/scoring.ts';
import { injectAttack } from '../../src/simulation/attacks/receiver-attacks.ts';
import { injectFlight } from '../../src/simulation/flight/attacks.ts';
import { placeIn } from '../../src/sources/labelled-set.ts';
import { readAll } from '../../src/sources/recording.ts';
import { compileTopology, driver, fusionRulesOf } from '../../src/topology/pipeline.ts';
import { fuseStage } from '../../src/topology/stages.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { groupBy } from '../../src/training/dataset.ts';
import { flightAttacks, unseenFlights } from './flights.ts';
import { unseen } from './votes.ts';

/** Which detectors are kept in shadow. */
const variants: Record<string, string[]> = {
  'physical checks': ['c-svm', 'cnn-lstm'],
  'with c-svm': ['cnn-lstm'],
  'with cnn-lstm': ['c-svm'],
};

/** The default topology's alarms with and without each learned detector. Its votes are cast once and fused three times. */
export async function contribution(): Promise<void> {
  const topology = loadTopology();
  const newPipeline = await compileTopology(topology);
  const delays: { kind: string; delaysS: (number | null)[] }[] = [];
  const falseAlarms: { kind: string; counts: number[] }[] = [];

  function judge(records: Iterable<InputRecord>, fixed: boolean): { judged: Judged[]; alerts: Alert[][] } {
    const judged: Judged[] = [];
    replay(newPipeline(), records, { fixed }, (outputs) => judged.push(...outputs.judged));
    const fuse = (shadow: string[]): Alert[] =>
      driver(fuseStage({ ...fusionRulesOf(topology), shadow: new Set(shadow) }).operator)(judged).alerts;
    return { judged, alerts: Object.values(variants).map(fuse) };
  }
  function attacked(
    kind: string,
    records: Iterable<InputRecord>,
    fixed: boolean,
    during: (frame: Judged['frame']) => boolean,
  ): void {
    const { judged, alerts } = judge(records, fixed);
    const timesS = judged.filter(({ frame }) => during(frame)).map(({ frame }) => frame.timeS);
    delays.push({
      kind,
      delaysS: alerts.map((lines) => scoreAttack(lines, { fromS: timesS[0], toS: timesS[timesS.length - 1] }).delayS),
    });
  }
  function quiet(kind: string, records: InputRecord[], fixed: boolean): void {
    const counts = judge(records, fixed).alerts.map(
      (alerts) => alarmSpans(alerts).filter(({ lines }) => lines.some(({ cause }) => isAttack(cause))).length,
    );
    falseAlarms.push({ kind, counts });
  }

  for (const { file, fixed, attacks } of unseen('attacks/').filter(({ weakLabels }) => !weakLabels)) {
    attacked('recorded attacks', await readAll(file), fixed, (frame) =>
      attacks.some((interval) => placeIn(interval, frame) === 0),
    );
  }
  for (const { file, fixed } of unseen('receivers/', [...trainingReceivers, 'delf0010'])) {
    const records = await readAll(file);
    quiet('clean receivers', records, fixed);
    const epochs = records.filter(({ epoch }) => epoch !== null).slice(0, 240);
    const spanS = ((epochs.at(-1)?.gnssTimeMs ?? 0) - (epochs[0].gnssTimeMs ?? 0)) / 1000;
    if (Math.abs(spanS - 240) > 10 || !epochs[120].epoch?.signals.some(({ cn0DbHz }) => cn0DbHz)) continue;
    for (const size of [42, 51]) {
      attacked(
        `receivers, all signals at ${size} dB-Hz`,
        injectAttack(epochs, { kind: 'overpowered', startS: 180, size }),
        fixed,
        ({ timeS }) => timeS >= 180,
      );
    }
  }
  for await (const { faulty, records, aims } of unseenFlights(1)) {
    quiet(faulty ? 'flights with natural faults' : 'clean flights', records, false);
    for (const aim of faulty ? [] : aims) {
      const upToEnd = records.filter(({ uptimeS }) => (uptimeS ?? 0) < aim.endS);
      for (const [name, make] of Object.entries(flightAttacks)) {
        attacked(
          `flights, ${name}`,
          injectFlight(upToEnd, make(aim)),
          false,
          ({ uptimeS }) => (uptimeS ?? 0) >= aim.startS,
        );
      }
    }
  }

  const columns = [...Object.keys(variants).keys()];
  const caught = [...groupBy(delays, ({ kind }) => kind)].map(([kind, own]) => [
    kind,
    ...columns.map((column) => {
      const delaysS = own.flatMap((result) => result.delaysS[column] ?? []);
      return `${delaysS.length} of ${own.length}${delaysS.length > 0 ? `, ${median(delaysS).toFixed(1)} s` : ''}`;
    }),
  ]);
  const raised = [...groupBy(falseAlarms, ({ kind }) => kind)].map(([kind, own]) => [
    `attack alarms on ${own.length} ${kind}`,
    ...columns.map((column) => own.reduce((sum, { counts }) => sum + counts[column], 0)),
  ]);
  console.log(table(['caught, median delay', ...Object.keys(variants)], [...caught, ...raised]));
}
