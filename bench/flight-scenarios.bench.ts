// The papers' scenarios in the closed-loop simulator, through the default topology.
import { writeFileSync } from 'node:fs';
import { distanceM, offsetFrom } from '../src/domain/geodesy.ts';
import { packageFile } from '../src/domain/package-files.ts';
import type { Position } from '../src/domain/records.ts';
import { mean, median, quantile } from '../src/domain/statistics.ts';
import { table } from '../src/domain/table.ts';
import { flyMonitored, type MonitoredFlight } from '../src/evaluation/closed-loop.ts';
import { falseAlarms, scoreAttack } from '../src/evaluation/scoring.ts';
import { eastwardDrift, leaderFollowerGame, outageRoute, spoofedMission } from '../src/simulation/flight/scenarios.ts';
import { imuGrades } from '../src/simulation/flight/sensors.ts';
import type { Pipeline } from '../src/topology/pipeline.ts';
import { pipelines, uptimeOf } from './flights/branches.ts';
import { plotTracks } from './flights/track-plot.ts';

/** Neither training nor tuning has used these. */
const seeds = Array.from({ length: 20 }, (_, index) => 2001 + index);
const grades = Object.entries(imuGrades);

const truthsOf = ({ epochs }: MonitoredFlight): Position[] => epochs.flatMap(({ sample }) => sample?.truth ?? []);

function attacks(make: () => Pipeline): void {
  const rows = Object.entries({
    '3 m/s eastward drift': eastwardDrift,
    'leader-follower game': leaderFollowerGame,
  }).flatMap(([title, scenarioOf]) =>
    (['multirotor', 'fixedWing'] as const).map((airframe) => {
      const scores = seeds.map((seed) => {
        const scenario = scenarioOf(seed, airframe);
        const { alerts } = flyMonitored(make(), { ...scenario, imu: grades[seed % 2][1] }, 'fix');
        const span = { fromS: scenario.attacks[0].startS, toS: scenario.attacks[0].startS + 45 };
        return { ...scoreAttack(alerts, span), early: falseAlarms(alerts, [span]).length };
      });
      const delaysS = scores.flatMap(({ delayS }) => delayS ?? []);
      const [held, early] = [scores.filter((score) => score.held), scores.filter((score) => score.early > 0)];
      return [
        title,
        airframe,
        `${delaysS.length} of ${seeds.length}`,
        median(delaysS).toFixed(1),
        Math.max(...delaysS).toFixed(1),
        held.length,
        early.length,
      ];
    }),
  );
  console.log(
    table(['scenario', 'airframe', 'caught', 'median delay (s)', 'longest', 'held for 45 s', 'false alarms'], rows),
  );
}

function route(make: () => Pipeline): void {
  const rows = grades.map(([grade, imu]) => {
    const squares = { whole: [[], [], []] as number[][], outages: [[], [], []] as number[][] };
    const covered: number[] = [];
    let alarms = 0;
    for (const seed of seeds) {
      const scenario = outageRoute(seed);
      const { track, epochs, alerts } = flyMonitored(make(), { ...scenario, imu }, 'fix');
      alarms += falseAlarms(alerts, []).length;
      const pointAt = new Map(track.map((point) => [Math.round(5 * (point.uptimeS ?? 0)), point]));
      for (const record of epochs) {
        const [point, truth] = [pointAt.get(Math.round(5 * uptimeOf(record))), record.sample?.truth];
        if (!point || !truth) throw new Error(`seed ${seed} has no track at ${record.uptimeS} s`);
        const { eastM, northM } = offsetFrom(truth, point);
        const lost = record.epoch?.fix === null;
        for (const [axis, errorM] of [eastM, northM, Number(point.altitudeM) - Number(truth.altitudeM)].entries()) {
          squares.whole[axis].push(errorM ** 2);
          if (lost) squares.outages[axis].push(errorM ** 2);
        }
        if (lost) covered.push(Number(Math.hypot(eastM, northM) <= Number(point.uncertaintyM)));
      }
    }
    const rms = (axes: number[][]): string => axes.map((values) => Math.sqrt(mean(values)).toFixed(2)).join(', ');
    return [grade, rms(squares.whole), rms(squares.outages), `${(100 * mean(covered)).toFixed(0)}%`, alarms];
  });
  console.log(
    table(['IMU', 'whole route: RMSE east, north, up (m)', 'outages only', 'within 95%', 'false alarms'], rows),
  );
}

function missOf(flight: MonitoredFlight): number {
  const { truth, waypoint } = flight.epochs[flight.epochs.length - 1].sample ?? {};
  return truth && waypoint ? distanceM(truth, waypoint) : Number.NaN;
}

function writePlot(flight: MonitoredFlight): void {
  const plot = plotTracks('A spoofed mission, steered by the trusted track (simulated)', [
    { label: 'true path', colour: '#555', dashed: true, points: truthsOf(flight) },
    {
      label: 'reported by GNSS',
      colour: '#d55e00',
      dashed: false,
      points: flight.epochs.flatMap(({ epoch }) => epoch?.fix ?? []),
    },
    { label: 'trusted track', colour: '#0072b2', dashed: false, points: flight.track },
  ]);
  writeFileSync(packageFile('docs', 'images', 'trusted-track.svg'), plot);
}

/** Also plots the flight with the median miss in gusty wind. */
function mission(make: () => Pipeline): void {
  const winds = Object.entries({ '1 to 5 m/s, gusty': undefined, none: 0 });
  const rows = winds.flatMap(([wind, windMps]) =>
    grades.map(([grade, imu]) => {
      const fly = (steering: 'fix' | 'track', some: number[]): MonitoredFlight[] =>
        some.map((seed) => flyMonitored(make(), { ...spoofedMission(seed), imu, windMps }, steering));
      const flights = fly('track', seeds).sort((one, other) => missOf(one) - missOf(other));
      if (windMps === undefined && grade === 'best') writePlot(flights[seeds.length / 2]);
      const missesM = flights.map(missOf);
      return [
        wind,
        grade,
        ...[median(missesM), quantile(missesM, 0.9), median(fly('fix', seeds.slice(0, 5)).map(missOf))].map(Math.round),
      ];
    }),
  );
  console.log(table(['wind', 'IMU', 'median miss (m)', '90th percentile', 'steering by the fix'], rows));
}

/** Arguments choose among `attacks`, `route` and `mission`. */
export async function run(names: string[]): Promise<void> {
  const make = await pipelines();
  for (const [name, part] of Object.entries({ attacks, route, mission })) {
    if (names.length === 0 || names.includes(name)) part(make);
  }
}
