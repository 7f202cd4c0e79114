import { type LatLon, offsetFrom, sizeOf, wrapDeg } from '../../domain/geodesy.ts';
import { smoothing } from '../../domain/statistics.ts';
import { secondsPerDay } from '../../domain/time.ts';
import type { Reading } from './reading.ts';

/** Where a fixed antenna has been found so far, and how well. */
export interface Survey {
  centre: LatLon;
  heightM: number | null;
  /** The mean of the last few seconds. */
  recent: LatLon;
  /** The sum of time over variance, which weighs the next reading. */
  weight: number;
  /** The error that its readings usually state, and the square of the one that they show. */
  sigmaM: number;
  scatterM2: number;
  /** The time for which there have been readings. */
  ageS: number;
  readings: number;
}

/** A receiver's first fixes rest on few satellites and no ionosphere model. */
const startUp = { youngS: 15, youngReadings: 3, fadesS: 60, settledS: 300 };
const scatterS = 3600;
const doubtfulSigmas = 2;
const doubtfulS = 600;
const recentS = 10;
const restingMps = 0.2;

export function startSurvey({ latitudeDeg, longitudeDeg, heightM, sigmaM }: Reading): Survey {
  const centre = { latitudeDeg, longitudeDeg };
  return {
    centre,
    heightM,
    recent: { latitudeDeg, longitudeDeg },
    weight: 0,
    sigmaM,
    scatterM2: 0,
    ageS: 0,
    readings: 0,
  };
}

/** Too young to say that a later reading is the wrong one. */
export function isYoung({ ageS, readings }: Survey): boolean {
  return ageS < startUp.youngS || readings <= startUp.youngReadings;
}

/** From 1 at the start towards 0. */
export function unsettledShare({ ageS }: Survey): number {
  return Math.exp(-ageS / startUp.fadesS);
}

/** Moves a place by a share of its way to another. */
function draw(place: LatLon, to: LatLon, share: number): void {
  place.latitudeDeg += share * (to.latitudeDeg - place.latitudeDeg);
  place.longitudeDeg = wrapDeg(place.longitudeDeg + share * wrapDeg(to.longitudeDeg - place.longitudeDeg));
}

/** Takes a reading into the survey, and `errorM` into its scatter. */
export function refine(survey: Survey, reading: Reading, stepS: number, errorM: number): void {
  const weight = (stepS * smoothing(survey.ageS, startUp.fadesS)) / reading.sigmaM ** 2;
  survey.weight = survey.weight * (1 - smoothing(stepS, secondsPerDay)) + weight;
  const share = weight / survey.weight || 0;
  survey.heightM ??= reading.heightM;
  if (survey.heightM !== null && reading.heightM !== null) survey.heightM += share * (reading.heightM - survey.heightM);
  survey.scatterM2 += smoothing(stepS, scatterS) * (errorM * errorM - survey.scatterM2);

  const lead = offsetFrom(survey.recent, reading);
  draw(survey.recent, reading, smoothing(stepS, recentS));
  // A short mean would follow a drag. A receiver that converges after its start, though, comes to rest.
  const converged = survey.ageS < startUp.settledS && sizeOf(lead) < restingMps * (recentS + stepS);
  const offset = offsetFrom(survey.centre, reading);
  const doubtful = !isYoung(survey) && !converged && sizeOf(offset) > doubtfulSigmas * survey.sigmaM;
  const pull = doubtful ? Math.min(share, smoothing(stepS, doubtfulS)) : share;
  draw(survey.centre, reading, pull);
  survey.sigmaM += pull * (reading.sigmaM - survey.sigmaM);
}
