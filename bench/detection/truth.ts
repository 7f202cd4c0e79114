import { distanceM, speedOfLightMps } from '../../src/domain/geodesy.ts';
import type { Epoch, InputRecord, Signal } from '../../src/domain/records.ts';
import { carrierLengthM, Distorter } from '../../src/simulation/attacks/distorter.ts';
import type { Script } from '../../src/simulation/attacks/distortion.ts';
import type { Clip } from './clips.ts';

/** Against the clean feed. NaN where the feed does not carry it. */
export interface SignalError {
  signal: Signal;
  cn0Db: number;
  codeM: number;
  carrierM: number;
}

/** What an attack did to one epoch. */
export interface Moment {
  timeS: number;
  clean: Epoch;
  /** Of the signals that are still tracked. */
  errors: SignalError[];
  fixM: number;
  clockM: number;
}

const less = (now: number | null, before: number | null): number => (now ?? Number.NaN) - (before ?? Number.NaN);

function momentOf(timeS: number, clean: Epoch, { signals, fix, clockBiasS }: Epoch): Moment {
  let index = 0;
  const errors = signals.map((signal) => {
    while (clean.signals[index].satellite !== signal.satellite || clean.signals[index].code !== signal.code) index++;
    const before = clean.signals[index++];
    return {
      signal,
      cn0Db: less(signal.cn0DbHz, before.cn0DbHz),
      codeM: less(signal.pseudorangeM, before.pseudorangeM),
      carrierM: less(signal.carrierPhaseCycles, before.carrierPhaseCycles) * (carrierLengthM(signal) ?? Number.NaN),
    };
  });
  const fixM = fix && clean.fix ? distanceM(fix, clean.fix) : Number.NaN;
  return { timeS, clean, errors, fixM, clockM: less(clockBiasS, clean.clockBiasS) * speedOfLightMps };
}

export interface Disturbed {
  records: InputRecord[];
  timesS: number[];
  /** From `fromS` to `toS`. */
  moments: Moment[];
}

/** Applies a script to a clip up to `untilS`, and notes what it did between `fromS` and `toS`. */
export function disturb(clip: Clip, script: Script, untilS: number, fromS = 0, toS = 0): Disturbed {
  const distorter = new Distorter(script);
  const disturbed: Disturbed = { records: [], timesS: [], moments: [] };
  for (const [index, clean] of clip.records.entries()) {
    const timeS = clip.timesS[index];
    if (timeS > untilS) break;
    const record = distorter.apply(clean);
    if (record === null) continue;
    disturbed.records.push(record);
    disturbed.timesS.push(timeS);
    if (clean.epoch && record.epoch && timeS >= fromS && timeS < toS)
      disturbed.moments.push(momentOf(timeS, clean.epoch, record.epoch));
  }
  return disturbed;
}
