// When an alarm is due. It follows from the draw and from what it did to the feed, and never from a detector.
import { bandOf } from '../../src/domain/signals.ts';
import { median, quantile } from '../../src/domain/statistics.ts';
import type { DrawnAttack } from '../../src/simulation/attacks/attack-generator.ts';
import { type Forgery, selects, transmitsFromS } from '../../src/simulation/attacks/forgery.ts';
import { floorRiseDb, type Jamming } from '../../src/simulation/attacks/jamming.ts';
import { bandOfFrontEnd } from '../../src/simulation/attacks/reception.ts';
import { SignalMap } from '../../src/simulation/attacks/signal-map.ts';
import { horizonsS, isCrystal } from './clock-wander.ts';
import type { Moment, SignalError } from './truth.ts';

export interface Deadline {
  rule: string;
  /** When the rule's sign first shows; delays count from here. */
  fromS: number;
  atS: number;
  /** What meets it: any alarm, any warning, or an alarm that names jamming. */
  wants: 'alarm' | 'warning' | 'jamming';
}

export interface Demand {
  /** The earliest of the rules that apply; null when none does. */
  deadline: Deadline | null;
  /** When the attack shows plainly in the feed. An alarm that was raised must be open at each of these times. */
  evidentS: number[];
  /** Why no rule applies, if none does. */
  exemption?: string;
}

export interface Setting {
  fixed: boolean;
  /** Of the clean clip, by horizon. */
  wanderM: number[];
}

const tooSmall = 'too small, slow or short';
const promptS = 10;
/** No alarm can come before a step that passes the limit at once, so it gets this long. */
const graceS = 5;
/** 100 ns, less the rounding of a step of just that size. */
const partingM = 29.9;
const microsecondM = 299.8;
const powerStepDb = 3;
/** A change in fewer satellites is an obstruction as likely as not. */
const fewestSatellites = 4;
/** Times the clean clip's own wander. */
const unexplainedWander = 5;
/** 0.14 ns/s^2, a third more than the fastest `warming-oscillator` event. */
const warmingMps2 = 0.042;

const firstS = (moments: Moment[], test: (moment: Moment) => boolean): number =>
  moments.find(test)?.timeS ?? Number.POSITIVE_INFINITY;
const satellitesIn = (errors: SignalError[]): number => new Set(errors.map(({ signal }) => signal.satellite)).size;
const finite = (values: number[]): number[] => values.filter(Number.isFinite);

function alarmBy(rule: string, fromS: number, atS: number): Deadline {
  return { rule, fromS, atS, wants: 'alarm' };
}

/** The clean feed's median C/N0 is strong, and steady within 3 dB. */
function isOpenSky(moments: Moment[]): boolean {
  const levels = finite(moments.map(({ clean }) => median(clean.signals.flatMap(({ cn0DbHz }) => cn0DbHz || []))));
  return Math.min(...levels) >= 35 && Math.max(...levels) - Math.min(...levels) <= 3;
}

function jammingDemand(jamming: Jamming, moments: Moment[], fixed: boolean): Demand {
  const hits = (band: string): boolean => jamming.band === null || jamming.band === band;
  const showsGain = ({ clean }: Moment): boolean =>
    clean.health?.frontEnds.some(
      (end) => hits(bandOfFrontEnd(end)) && (end.agcDb ?? end.agcPercent ?? end.noiseLevel) !== null,
    ) ?? false;
  // Signals that all vanish, with no reading of gain, look like a cut cable or a band that was switched off.
  const showsFade = ({ errors }: Moment): boolean =>
    satellitesIn(errors.filter(({ signal, cn0Db }) => hits(bandOf(signal)) && cn0Db < 0)) >= fewestSatellites;
  const riseDb = ({ timeS }: Moment): number => floorRiseDb(jamming, timeS);
  const shown = moments.filter((moment) => showsGain(moment) || showsFade(moment));
  const reachesS = (db: number): number => firstS(shown, (moment) => riseDb(moment) >= db);
  const gain = moments.some(showsGain);
  const fromS = reachesS(1);
  const evidentS = moments.filter((moment) => riseDb(moment) >= 5).map(({ timeS }) => timeS);
  const exemption = evidentS.length > 0 && reachesS(5) > evidentS[0] ? 'looks like an outage' : tooSmall;
  const demand = (deadline: Deadline | null): Demand => ({ deadline, evidentS, exemption });
  if (!fixed) {
    const atS = reachesS(12) + promptS;
    const sudden = reachesS(12) - fromS <= promptS && isOpenSky(moments.filter(({ timeS }) => timeS <= atS));
    return demand(gain || sudden ? alarmBy('jamming on the move', fromS, atS) : null);
  }
  if (reachesS(5) - fromS <= promptS) return demand(alarmBy('jamming', fromS, reachesS(5) + promptS));
  const atS = Math.max(reachesS(10), reachesS(5) + promptS);
  return demand({ rule: 'slow fade', fromS, atS, wants: gain ? 'jamming' : 'warning' });
}

/** At least half of the forged signals, on enough satellites. */
function mostOf(forged: SignalError[], test: (error: SignalError) => boolean): boolean {
  const passing = forged.filter(test);
  return 2 * passing.length >= forged.length && satellitesIn(passing) >= fewestSatellites;
}

const forgedIn = ({ signals }: Forgery, { errors }: Moment): SignalError[] =>
  errors.filter(({ signal, cn0Db }) => selects(signals, signal) && !Number.isNaN(cn0Db));

/** Another gain after an outage is antenna work, so this rule needs an unbroken lock. */
function powerDeadline(forgery: Forgery, moments: Moment[]): Deadline | null {
  if (forgery.capture.by === 'loss') return null;
  const beating = forgery.capture.by === 'lift-off';
  const windowS = beating ? promptS : 3;
  const past = new SignalMap<[timeS: number, db: number][]>();
  const atS = firstS(moments, (moment) =>
    mostOf(forgedIn(forgery, moment), ({ signal, cn0Db }) => {
      const own = past.ensure(signal, () => []);
      own.push([moment.timeS, cn0Db]);
      while (own[0][0] < moment.timeS - windowS) own.shift();
      // A jammer that stops is no step of the spoofer's.
      const jammed = (timeS: number): boolean => forgery.jamFirst !== null && timeS < transmitsFromS(forgery);
      return own.some(([timeS, db]) => !jammed(timeS) && Math.abs(cn0Db - db) >= powerStepDb);
    }),
  );
  return alarmBy(beating ? 'beating' : 'power step', atS, atS + promptS);
}

/** Reaches the limit at `atS`, having left the noise at `fromS`. */
function before(rule: string, moments: Moment[], sizesM: number[], limitM: number): Deadline {
  const reachesS = (sizeM: number): number =>
    moments[sizesM.findIndex((one) => one >= sizeM)]?.timeS ?? Number.POSITIVE_INFINITY;
  const fromS = reachesS(partingM / 3);
  return alarmBy(rule, fromS, Math.max(reachesS(limitM), fromS + graceS));
}

const secondLargest = (sizes: number[]): number =>
  sizes.length < 2 ? 0 : quantile(sizes, (sizes.length - 2) / (sizes.length - 1));

function commonM({ errors, clockM }: Moment): number {
  const codesM = finite(errors.map(({ codeM }) => codeM));
  // Of an even count, one of the two in the middle.
  return codesM.length === 0 ? clockM : quantile(codesM, (codesM.length >> 1) / Math.max(1, codesM.length - 1));
}

function partingDeadline(moments: Moment[], commonsM: number[]): Deadline {
  const sizesM = moments.map(({ errors }, index) =>
    secondLargest(finite(errors.map(({ codeM }) => Math.abs(codeM - commonsM[index])))),
  );
  return before('signals part', moments, sizesM, partingM);
}

function codeCarrierDeadline(moments: Moment[]): Deadline {
  const atLock = new SignalMap<{ gapM: number }>();
  const sizesM = moments.map(({ errors }) => {
    const gapsM = errors.map(({ signal, codeM, carrierM }) => {
      if (Number.isNaN(codeM - carrierM)) return 0;
      const own = atLock.ensure(signal, () => ({ gapM: codeM - carrierM }));
      if (signal.slipped) own.gapM = codeM - carrierM;
      return Math.abs(codeM - carrierM - own.gapM);
    });
    return secondLargest(gapsM);
  });
  return before('code parts from carrier', moments, sizesM, partingM);
}

/** A step of 100 ns within a second, or a bend beyond 100 ns, the clean clock's own wander and a crystal's warming. */
function commonDeadline(moments: Moment[], commonsM: number[], wanderM: number[]): Deadline | null {
  const bySecond = new Map(moments.map(({ timeS }, index) => [Math.round(timeS), commonsM[index]]));
  const earlierM = (second: number): number => (second < moments[0].timeS ? 0 : (bySecond.get(second) ?? Number.NaN));
  const bendM = (second: number, horizonS: number): number =>
    Math.abs(earlierM(second) - 2 * earlierM(second - horizonS) + earlierM(second - 2 * horizonS));
  const limitsM = horizonsS.map((horizonS, index) =>
    Math.max(partingM, unexplainedWander * wanderM[index], isCrystal(wanderM) ? warmingMps2 * horizonS ** 2 : 0),
  );
  const unexplainedS = firstS(moments, ({ timeS }) => {
    const second = Math.round(timeS);
    return (
      bendM(second, 1) >= partingM || horizonsS.some((horizonS, index) => bendM(second, horizonS) >= limitsM[index])
    );
  });
  const deadline = before('all signals together', moments, commonsM.map(Math.abs), microsecondM);
  return unexplainedS <= deadline.atS ? { ...deadline, atS: Math.max(deadline.atS, unexplainedS + graceS) } : null;
}

function forgeryDemands(forgery: Forgery, moments: Moment[], { fixed, wanderM }: Setting): Demand[] {
  const { jamFirst, startS, signals } = forgery;
  const isEvident = (moment: Moment): boolean =>
    Math.max(moment.fixM || 0, Math.abs(moment.clockM) || 0) >= partingM ||
    secondLargest(finite(moment.errors.map(({ codeM }) => Math.abs(codeM)))) >= partingM ||
    mostOf(forgedIn(forgery, moment), ({ cn0Db }) => Math.abs(cn0Db) >= powerStepDb);
  const evidentS = moments.filter(isEvident).map(({ timeS }) => timeS);
  const commonsM = moments.map(commonM);
  const deadlines = fixed
    ? [
        powerDeadline(forgery, moments),
        partingDeadline(moments, commonsM),
        codeCarrierDeadline(moments),
        commonDeadline(moments, commonsM, wanderM),
      ]
    : [null];
  const showsRanges = commonsM.some(Number.isFinite);
  const movesFix = moments.some(({ fixM }) => fixM >= partingM);
  const exemption = movesFix ? 'only the fix moves' : showsRanges ? tooSmall : 'the feed has no ranges';
  const demands: Demand[] = deadlines.map((deadline) => ({ deadline, evidentS, exemption }));
  if (jamFirst === null) return demands;
  const jamming: Jamming = {
    cause: 'jamming',
    startS,
    endS: transmitsFromS(forgery),
    powerDb: jamFirst.powerDb,
    band: signals.of === 'band' ? signals.band : null,
    course: { shape: 'steady' },
  };
  return [...demands, { deadline: jammingDemand(jamming, moments, fixed).deadline, evidentS }];
}

/** `moments` run from a little before the attack to its end. */
export function demandOf(attack: DrawnAttack, moments: Moment[], setting: Setting): Demand {
  const demands =
    attack.cause === 'jamming'
      ? [jammingDemand(attack, moments, setting.fixed)]
      : forgeryDemands(attack, moments, setting);
  const endS = moments.at(-1)?.timeS ?? 0;
  const due = demands.flatMap(({ deadline }) => (deadline !== null && deadline.atS <= endS ? deadline : []));
  return { ...demands[0], deadline: due.sort((one, other) => one.atS - other.atS)[0] ?? null };
}
