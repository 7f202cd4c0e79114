import { gpsSToUtcMs, secondsPerDay, secondsPerWeek } from '../../domain/time.ts';
import type { EpochAssembler } from '../epochs/assembler.ts';
import { midnightMs } from '../epochs/clock.ts';
import { rank } from '../epochs/message-clocks.ts';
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

/** It names the next pulse, and so the date. Its time makes the epochs of a feed that has no other. */
export function timTp(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { towMS, week, flags, timeRefGnss } = ubx.timTp(payload);
  const [inUtc, unlocked] = [(flags & 1) !== 0, (flags & 32) !== 0];
  // Other constellations count their own weeks.
  if (week === 0 || (!inUtc && timeRefGnss !== 0)) return;
  const utcMs = gpsSToUtcMs(week * secondsPerWeek + towMS / 1000, inUtc ? 0 : null);
  epochs.clock.setDate(utcMs);
  if (!epochs.isSoleClock(name)) return;
  const { epoch } = epochs.at(
    name,
    inUtc ? 'utcOfDayS' : 'solvedTowS',
    inUtc ? (towMS / 1000) % secondsPerDay : towMS / 1000,
    rank.withoutFix,
  );
  epoch.timeValid = !unlocked;
}
