import type { Registry } from 'prom-client';
import type { Vote } from '../../domain/records.ts';
import { causeName, ratioOf } from '../../domain/votes.ts';
import type { AlertTracker } from '../alert-tracker.ts';
import { aspects, type Fleet, type Member, wholeStatusOf } from '../fleet.ts';
import { trustOrder } from '../history.ts';
import { type Sample, scraped } from './scraped.ts';

/** Each detector's highest ratio. */
function highestRatios(votes: Vote[]): Map<string, number> {
  const ratios = new Map<string, number>();
  for (const vote of votes) {
    const ratio = ratioOf(vote);
    if (ratio !== null && ratio > (ratios.get(vote.detector) ?? -Infinity)) ratios.set(vote.detector, ratio);
  }
  return ratios;
}

/** Series for the whole fleet, and for at most `maxDevices` devices of their own, those in trouble first. */
export function registerFleetMetrics(
  registry: Registry,
  fleet: Fleet,
  tracker: AlertTracker,
  maxDevices: number,
): void {
  const { gauge } = scraped(registry);
  const all = (): Member[] => [...fleet.members.values()];
  const fresh = (members: Member[]): Member[] => members.filter((member) => !fleet.isStale(member));
  let ranked: Member[] | null = null;
  /** Once for each scrape, whose first gauge drops it. */
  function listed(): Member[] {
    if (ranked !== null) return ranked;
    ranked = all()
      .map((member) => ({ member, trouble: fleet.troubleOf(member) }))
      .sort((one, other) => other.trouble - one.trouble)
      .slice(0, maxDevices)
      .map(({ member }) => member);
    return ranked;
  }

  gauge('devices', 'Devices by their trust in each aspect.', ['aspect', 'trust'], () => {
    ranked = null;
    const trusts = all().map((member) => fleet.trustOf(member));
    return aspects.flatMap((aspect) =>
      trustOrder.map((trust): Sample => [{ aspect, trust }, trusts.filter((of) => of[aspect] === trust).length]),
    );
  });
  gauge('devices_stale', 'Devices whose latest status is too old to be believed.', [], () => [
    [{}, fleet.members.size - fresh(all()).length],
  ]);
  gauge('devices_unlisted', 'Devices past the limit, which have no series of their own.', [], () => [
    [{}, Math.max(0, fleet.members.size - maxDevices)],
  ]);
  gauge('alerts_open', 'Open alerts.', ['cause', 'severity', 'scope'], () =>
    [...tracker.open.values()].map(({ latest: { cause, severity, scope } }) => [
      { cause: causeName(cause), severity, scope },
      1,
    ]),
  );
  gauge(
    'detector_highest_ratio',
    'Highest statistic over threshold in the fleet; 1 is the threshold.',
    ['detector'],
    () => {
      const ratios = new Map<string, number>();
      for (const { history } of fresh(all())) history.raiseToLatest(ratios);
      return [...ratios].map(([detector, ratio]) => [{ detector }, Number(ratio.toPrecision(6))]);
    },
  );
  gauge(
    'detector_missing_devices',
    'Devices for which the detector failed or did not vote in time.',
    ['detector'],
    () => fresh(all()).flatMap(({ status }) => status.missingDetectors.map((detector): Sample => [{ detector }, 1])),
  );

  gauge(
    'device_trusted',
    '1 while the aspect may be trusted; 0 when it may not, or is unknown or stale.',
    ['device', 'aspect'],
    () =>
      listed().flatMap((member) => {
        const trust = fleet.trustOf(member);
        return aspects.map(
          (aspect): Sample => [{ device: member.status.device, aspect }, Number(trust[aspect] === 'trusted')],
        );
      }),
  );
  const timeGauge = (name: string, help: string, figureOf: (member: Member) => number | null): void => {
    gauge(`device_${name}_seconds`, help, ['device'], () =>
      listed().flatMap((member): Sample[] => {
        const figure = member.status.time ? figureOf(member) : null;
        return figure === null ? [] : [[{ device: member.status.device }, figure]];
      }),
    );
  };
  timeGauge('time_tolerance', "The site's tolerance.", ({ status }) => status.site.timeToleranceS);
  timeGauge(
    'time_error',
    'Estimated time error, where something measures it.',
    (member) => fleet.timeOf(member).errorS,
  );
  timeGauge(
    'time_protection',
    'Largest time error that could have gone unnoticed; +Inf where nothing bounds it.',
    (member) => fleet.timeOf(member).protectionS ?? Number.POSITIVE_INFINITY,
  );
  timeGauge('holdover_left', 'Time left in holdover, under an alert.', (member) => fleet.timeOf(member).holdoverLeftS);
  gauge('device_record_age_seconds', 'Time since the last record that a status tells of.', ['device'], () =>
    listed().map((member) => [{ device: member.status.device }, fleet.ageS(member)]),
  );
  gauge(
    'device_detector_ratio',
    'Statistic over threshold; absent while abstaining or stale.',
    ['device', 'detector'],
    () =>
      fresh(listed())
        .map(wholeStatusOf)
        .flatMap(({ device, votes }) =>
          [...highestRatios(votes)].map(([detector, ratio]): Sample => [{ device, detector }, ratio]),
        ),
  );
}
