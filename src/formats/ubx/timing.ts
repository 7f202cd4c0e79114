import type { EpochAssembler } from '../epochs/assembler.ts';
import { midnightMs } from '../epochs/clock.ts';
import type { Fields } from '../fields.ts';
import * as ubx from './messages.ts';

export function navTimels(payload: Fields, epochs: EpochAssembler): void {
  const { srcOfCurrLs, currLs, valid } = ubx.navTimels(payload);
  // Source 0 is the firmware's default.
  if (valid & 1) epochs.clock.setLeapSeconds(currLs, srcOfCurrLs !== 0);
}

export function surveyIn(payload: Fields, epochs: EpochAssembler): void {
  const { valid, active } = ubx.surveyIn(payload);
  epochs.timeMode.surveyed = valid && !active;
}

/** It follows the pulse, which is no navigation epoch, and so only adds to the one that is open. */
export function timTos(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { utcTimeValid, utc, utcUncertainty } = ubx.timTos(payload);
  const dateMs = midnightMs(utc.year, utc.month, utc.day);
  if (!utcTimeValid || dateMs === null) return;
  epochs.current(name).epoch.timeAccuracyS ??= utcUncertainty / 1e9;
  epochs.clock.setDate(dateMs + 1000 * (3600 * utc.hour + 60 * utc.min + utc.sec));
}
