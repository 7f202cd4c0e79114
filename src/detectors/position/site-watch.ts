import { distanceM, type LatLon, offsetFrom } from '../../domain/geodesy.ts';
import type { Parameters, Settings } from '../../domain/parameters.ts';
import type { Frame, Vote } from '../../domain/records.ts';
import type { Check } from '../check.ts';
import { formatMetres, glitchS, lengthOf, type Reading } from './reading.ts';
import { isYoung, refine, type Survey, startSurvey, unsettledShare } from './survey.ts';

export const siteParameters = {
  toleranceM: {
    default: 30,
    min: 1,
    max: 10_000,
    unit: 'm',
    doc: 'The least error of a fixed antenna that counts, where the inventory gives no tolerance.',
  },
} satisfies Parameters;

/** An unbroken run of readings beyond the tolerance, and its aftermath. */
interface Departure {
  onsetS: number;
  /** The time integral of the error beyond the tolerance, in tolerances. */
  excessS: number;
  /** Since when the receiver has had as good a fix as ever. */
  soundSinceS: number | null;
  forged: boolean;
  shown: boolean;
  beyondAtS: number;
}

export interface SiteWatch {
  survey: Survey | null;
  departure: Departure | null;
  readAtS: number;
}

const sigmas = 4;
/** Height is two to three times as noisy as the horizontal, and much more so after a start. */
const heightShare = 0.25;
/** What is added to the tolerance at a start: the lesser of the two. */
const startUp = { allowanceM: 60, allowanceSigmas: 20 };
/** Multipath strays a little beyond the tolerance for a while, or far for an instant. */
const minExcessS = 2;
/** An error between half the tolerance and the whole counts as recovery only after this long. */
const lingersS = 100;
/** Reflections change with the sky; a false position that a sound fix keeps up for this long is made. */
const steadyS = 30;

export function startSiteWatch(): SiteWatch {
  return { survey: null, departure: null, readAtS: 0 };
}

function horizontalErrorM(centre: LatLon, reading: Reading): number {
  const onMapM = lengthOf(offsetFrom(centre, reading));
  return onMapM < 10_000 ? onMapM : distanceM(centre, reading);
}

function extend(watch: SiteWatch, timeS: number, stepS: number, ratio: number, sound: boolean): void {
  watch.departure ??= {
    onsetS: timeS,
    excessS: 0,
    soundSinceS: null,
    forged: false,
    shown: false,
    beyondAtS: timeS,
  };
  const { departure } = watch;
  departure.excessS += (ratio - 1) * stepS;
  departure.beyondAtS = timeS;
  departure.soundSinceS = sound ? (departure.soundSinceS ?? timeS) : null;
  departure.shown ||= timeS - departure.onsetS >= glitchS && departure.excessS >= minExcessS;
  const soundForS = timeS - (departure.soundSinceS ?? timeS);
  // Under jamming a fix runs away over seconds. Only a false signal puts a sound one far off at once.
  const stepped = ratio >= 3 && soundForS >= glitchS && timeS - departure.onsetS <= 2 * Math.max(stepS, 1);
  departure.forged ||= stepped || soundForS >= steadyS;
}

function describe(frame: Frame, subject: string, horizontalM: number, verticalM: number, forged: boolean): string {
  const site = frame.site.surveyed ? 'its surveyed position' : 'where the fixed antenna has been';
  const where =
    heightShare * Math.abs(verticalM) > horizontalM
      ? `${formatMetres(Math.abs(verticalM))} ${verticalM > 0 ? 'above' : 'below'}`
      : `${formatMetres(horizontalM)} from`;
  return `${subject} is ${where} ${site}${forged ? ', yet as precise as ever' : ''} (an antenna that was really moved looks the same)`;
}

/** Judges a reading against the surveyed position, or else against the one learned from earlier readings. */
export function watchSite(
  watch: SiteWatch,
  frame: Frame,
  reading: Reading,
  voice: { check: Check; subject: string },
  settings: Settings<typeof siteParameters>,
): Vote {
  const { timeS, site } = frame;
  watch.survey ??= startSurvey(reading);
  const { survey } = watch;
  // An outage is no time in which anything was seen.
  const stepS = Math.min(timeS - watch.readAtS, Math.max(1, 1.5 * frame.intervalS));
  watch.readAtS = timeS;
  if (survey.readings++ > 0) survey.ageS += stepS;

  const horizontalM = horizontalErrorM(site.surveyed ?? survey.centre, reading);
  const verticalM = reading.heightM === null || survey.heightM === null ? 0 : reading.heightM - survey.heightM;
  const unsettled = unsettledShare(survey);
  const errorM = Math.max(horizontalM, heightShare * (1 - unsettled) * Math.abs(verticalM));
  const plainM = Math.max(site.positionToleranceM ?? settings.toleranceM, sigmas * survey.sigmaM);
  const usualM =
    Math.max(plainM, sigmas * Math.sqrt(survey.scatterM2)) +
    Math.min(startUp.allowanceM, startUp.allowanceSigmas * survey.sigmaM) * unsettled;
  const toleranceM = Math.max(usualM, sigmas * reading.sigmaM);

  if (errorM >= toleranceM && isYoung(survey) && (site.surveyed === null || horizontalM < toleranceM)) {
    watch.survey = { ...startSurvey(reading), ageS: survey.ageS, readings: survey.readings };
    return voice.check.abstain('the site is still being surveyed');
  }
  if (errorM >= toleranceM) extend(watch, timeS, stepS, errorM / toleranceM, reading.sigmaM <= 2 * survey.sigmaM);
  else if (watch.departure !== null) {
    // A poor fix widens the tolerance, but proves no recovery.
    if (errorM >= usualM) watch.departure.beyondAtS = timeS;
    const recovered = errorM < usualM / 2 || timeS - watch.departure.beyondAtS > lingersS;
    if (recovered || !watch.departure.shown) watch.departure = null;
  }

  const { departure } = watch;
  if (departure === null) {
    // Clipped, so that no slow drag can more than double the tolerance.
    refine(survey, reading, stepS, Math.min(errorM, (2 * plainM) / sigmas));
  }
  if (!departure?.shown) {
    const vote = voice.check.vote(Math.min(errorM, 0.99 * toleranceM), toleranceM);
    vote.smallestError = toleranceM;
    vote.smallestErrorUnit = 'm';
    return vote;
  }
  const vote = voice.check.vote(errorM, errorM >= toleranceM ? toleranceM : usualM / 2);
  if (departure.forged) vote.cause = 'spoofing';
  vote.finding = describe(frame, voice.subject, horizontalM, verticalM, departure.forged);
  vote.onsetS = departure.onsetS;
  vote.error = Math.hypot(horizontalM, verticalM);
  return vote;
}
