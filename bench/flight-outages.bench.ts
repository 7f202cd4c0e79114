// GNSS withheld for 30 s all along the clean flights. The track is scored against the fix that was withheld.

import { convnetFlights } from '../scripts/training-recordings.ts';
import { isAlarm } from '../src/domain/alerts.ts';
import { distanceM, moved, offsetFrom } from '../src/domain/geodesy.ts';
import type { Fix, InputRecord } from '../src/domain/records.ts';
import { mean, median } from '../src/domain/statistics.ts';
import { table } from '../src/domain/table.ts';
import { defaultVelocityModel } from '../src/estimation/vehicle/inertial/estimator.ts';
import { outage } from '../src/simulation/flight/attacks.ts';
import { type Branch, branches, familyOf, imuHzOf, isMultirotor, pipelines, uptimeOf } from './flights/branches.ts';
import { cleanFlights } from './flights/frames.ts';

const outageS = 30;
const movingM = 30;
const hoveringM = 5;
const afterwardsS = 2;

interface Trial {
  family: string;
  /** The ConvNet runs on it. */
  fast: boolean;
  trainedOn: boolean;
  pathM: number;
  furthestM: number;
  holdPositionM: number;
  holdVelocityM: number;
  errorM: number;
  covered: boolean;
  /** During the outage, or when the fix returned. */
  alarmed: boolean;
}

type TimedFix = Fix & { timeS: number };

function fixesOf(records: InputRecord[]): TimedFix[] {
  return records.flatMap((record) => (record.epoch?.fix ? [{ ...record.epoch.fix, timeS: uptimeOf(record) }] : []));
}

function score({ startS, before, after, run }: Branch): Omit<Trial, 'family' | 'fast' | 'trainedOn'> {
  const earlier = fixesOf(before);
  const start = earlier[earlier.length - 1];
  const previous = earlier.findLast(({ timeS }) => timeS <= startS - 1) ?? earlier[0];
  const lastSecond = offsetFrom(previous, start);
  const northMps = start.velNorthMps ?? lastSecond.northM / (startS - previous.timeS);
  const eastMps = start.velEastMps ?? lastSecond.eastM / (startS - previous.timeS);

  // A second apart, so that the noise of the fixes adds no length.
  const path = [start];
  const withheld = fixesOf(after).filter(({ timeS }) => timeS <= startS + outageS + 0.01);
  for (const fix of withheld) if (fix.timeS - path[path.length - 1].timeS >= 0.95) path.push(fix);
  const truth = withheld[withheld.length - 1];
  const spanS = truth.timeS - startS;
  const { track, alerts } = run(outage({ startS: startS + 1e-3, endS: truth.timeS + 1e-3 }), outageS + afterwardsS);
  const point = track.findLast(({ uptimeS }) => Number(uptimeS) <= truth.timeS + 1e-3) ?? {
    ...start,
    uncertaintyM: null,
  };
  const errorM = distanceM(point, truth);
  return {
    pathM: path.slice(1).reduce((sum, fix, index) => sum + distanceM(path[index], fix), 0),
    furthestM: Math.max(...path.map((fix) => distanceM(start, fix))),
    holdPositionM: distanceM(start, truth),
    holdVelocityM: distanceM(moved(start, northMps * spanS, eastMps * spanS), truth),
    errorM,
    alarmed: alerts.some(isAlarm),
    covered: errorM <= (point.uncertaintyM ?? 0),
  };
}

const moves = ({ pathM }: Trial): boolean => pathM >= movingM;
const hovers = (trial: Trial): boolean => !moves(trial) && trial.furthestM < hoveringM;

function row(title: string, trials: Trial[]): (string | number | null)[] {
  const [moving, hovering] = [trials.filter(moves), trials.filter(hovers)];
  const middle = (some: Trial[], key: 'errorM' | 'holdPositionM' | 'holdVelocityM'): string | null =>
    some.length === 0 ? null : median(some.map((trial) => trial[key])).toFixed(1);
  const covered = `${(100 * mean(trials.map((trial) => Number(trial.covered)))).toFixed(0)}%`;
  const baselines = [middle(moving, 'holdPositionM'), middle(moving, 'holdVelocityM')];
  return [
    title,
    moving.length,
    middle(moving, 'errorM'),
    ...baselines,
    hovering.length,
    middle(hovering, 'errorM'),
    covered,
    trials.filter(({ alarmed }) => alarmed).length,
  ];
}

/** Arguments name velocity models to compare with the default, on multirotors with a fast IMU: none, linear, shallow, deep. */
export async function run(others: string[]): Promise<void> {
  const models = [defaultVelocityModel, ...others];
  const makers = await Promise.all(models.map(pipelines));
  const results: Trial[][] = models.map(() => []);
  for await (const { name, records } of cleanFlights()) {
    const flight = {
      family: familyOf(name),
      fast: imuHzOf(records) >= 25 && isMultirotor(name),
      trainedOn: name.includes(convnetFlights),
    };
    for (const [index, make] of makers.slice(0, flight.fast ? undefined : 1).entries()) {
      for (const branch of branches(make, records, outageS + afterwardsS))
        results[index].push({ ...flight, ...score(branch) });
    }
  }
  const [trials] = results;
  const unseen = trials.filter(({ trainedOn }) => !trainedOn);
  const families = [...new Set(trials.map(({ family }) => family))];
  const rows = [
    ...families.map((name) =>
      row(
        name,
        trials.filter(({ family }) => family === name),
      ),
    ),
    row('all', trials),
    row('not trained on', unseen),
    ...models.map((model, index) =>
      row(
        `unseen multirotors, fast IMU: ${model}`,
        results[index].filter(({ fast, trainedOn }) => fast && !trainedOn),
      ),
    ),
  ];
  console.log(
    table(
      [
        'flights',
        'moving',
        'error (m)',
        'hold position',
        'hold velocity',
        'hovering',
        'error (m)',
        'within 95%',
        'alarms',
      ],
      rows,
    ),
  );
}
