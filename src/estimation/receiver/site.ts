// A fixed antenna's position against its survey.
import { distanceM, offsetFrom, sizeOf } from '../../domain/geodesy.ts';
import type { Frame } from '../../domain/records.ts';
import { addResidual, type Estimator } from '../estimator.ts';
import { accumulate, alarmNats, gateSigmas, type SequentialTest, startTest } from '../sequential-test.ts';
import { isFixed, type Reading, readFix } from './reading.ts';
import { isYoung, refine, type Survey, startSurvey, unsettledShare } from './survey.ts';

export interface SiteWatch extends SequentialTest {
  survey: Survey | null;
  readAtS: number;
  /** The error has been shown, and has not gone since. */
  held: boolean;
  beyondAtS: number;
  /** For how long the receiver has been off with as good a fix as ever, and whether that shows a forgery. */
  soundS: number;
  forged: boolean;
  /** The sum of the last coordinates, and when it last differed from the one before. */
  place: number;
  movedAtS: number;
}

const sigmas = 4;
/** Height is two to three times as noisy as the horizontal, and much more so after a start. */
const heightShare = 0.25;
/** What is added to the tolerance at a start: the lesser of the two. */
const startUp = { allowanceM: 60, allowanceSigmas: 20 };
/** An error between half the tolerance and the whole counts as recovery only after this long. */
const lingersS = 100;
/** Reflections change with the sky; a false position that a sound fix keeps up for this long is made. */
const steadyS = 30;
/** A timing receiver in fixed-position mode does not always say so, but no measured fix stays this still. */
const repeatsS = 600;

export function startSiteWatch(): SiteWatch {
  return {
    nats: 0,
    onsetS: 0,
    survey: null,
    readAtS: 0,
    held: false,
    beyondAtS: 0,
    soundS: 0,
    forged: false,
    place: 0,
    movedAtS: 0,
  };
}

/** Adds the residual of a reading against the surveyed position, or else against the one learned from earlier readings. */
export function watchSite(watch: SiteWatch, frame: Frame, reading: Reading, name: string, leastM: number): void {
  const { timeS, site } = frame;
  watch.survey ??= startSurvey(reading);
  const { survey } = watch;
  // An outage is no time in which anything was seen.
  const stepS = Math.min(timeS - watch.readAtS, Math.max(1, 1.5 * frame.intervalS));
  watch.readAtS = timeS;
  if (survey.readings++ > 0) survey.ageS += stepS;

  const onMapM = sizeOf(offsetFrom(site.surveyed ?? survey.centre, reading));
  const horizontalM = onMapM < 10_000 ? onMapM : distanceM(site.surveyed ?? survey.centre, reading);
  const verticalM = reading.heightM === null || survey.heightM === null ? 0 : reading.heightM - survey.heightM;
  const unsettled = unsettledShare(survey);
  const errorM = Math.max(horizontalM, heightShare * (1 - unsettled) * Math.abs(verticalM));
  const plainM = Math.max(site.positionToleranceM ?? leastM, sigmas * survey.sigmaM);
  const allowanceM = Math.min(startUp.allowanceM, startUp.allowanceSigmas * survey.sigmaM) * unsettled;
  const usualM = Math.max(plainM, sigmas * Math.sqrt(survey.scatterM2)) + allowanceM;
  // A poor fix widens the tolerance, but proves no recovery.
  const toleranceM = watch.held ? usualM / 4 : Math.max(usualM, sigmas * reading.sigmaM);

  if (errorM >= toleranceM && isYoung(survey) && (site.surveyed === null || horizontalM < toleranceM)) {
    watch.survey = { ...startSurvey(reading), ageS: survey.ageS, readings: survey.readings };
    return;
  }
  if (errorM >= usualM) watch.beyondAtS = timeS;
  const returned = watch.held && (errorM < usualM / 2 || timeS - watch.beyondAtS > lingersS);
  if (returned) Object.assign(watch, startTest(), { held: false, forged: false });
  else watch.held ||= accumulate(watch, (gateSigmas * errorM) / toleranceM, timeS, stepS) >= alarmNats;
  watch.soundS = errorM >= usualM && reading.sigmaM <= 2 * survey.sigmaM ? watch.soundS + stepS : 0;
  // Under jamming a fix runs away over seconds. Only a false signal puts a sound one far off at once.
  const stepped = errorM >= 3 * usualM && watch.soundS > stepS && timeS - watch.onsetS <= 2 * Math.max(stepS, 1);
  watch.forged = watch.nats > 0 && (watch.forged || stepped || watch.soundS >= steadyS);
  // Clipped, so that no slow drag can more than double the tolerance.
  if (!watch.held && errorM < toleranceM) refine(survey, reading, stepS, Math.min(errorM, (2 * plainM) / sigmas));

  const lengthM = errorM > horizontalM ? Math.abs(verticalM) : horizontalM;
  const residual = addResidual(
    frame,
    name,
    lengthM,
    ((returned ? usualM : toleranceM) / gateSigmas) * (lengthM / errorM || 1),
  );
  residual.subject = errorM > horizontalM ? (verticalM > 0 ? 'above' : 'below') : 'from';
  residual.explanation = returned ? 'returned' : watch.forged ? 'forged' : null;
}

export function site(name: string, leastM: number): Estimator<SiteWatch> {
  function estimate(watch: SiteWatch, frame: Frame): void {
    const reading = isFixed(frame.site) ? readFix(frame) : null;
    if (reading === null) return;
    const place = reading.latitudeDeg + reading.longitudeDeg + (reading.heightM ?? 0);
    if (place !== watch.place) watch.movedAtS = frame.timeS;
    watch.place = place;
    if (watch.held || frame.timeS - watch.movedAtS <= repeatsS) watchSite(watch, frame, reading, name, leastM);
  }
  return { name, kinds: ['receiver'], stateVersion: 1, start: startSiteWatch, estimate };
}
