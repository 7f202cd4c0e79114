import { newMaintenanceWindow } from '../../src/domain/records.ts';
import { distortAll } from '../../src/simulation/attacks/distorter.ts';

/**
 * The signals are gone from `startS` to `endS`, and come back through another antenna and cable, at another spot.
 * From `amplifiedS` on, an amplifier is tried on the old antenna, which looks like a spoofer's power.
 */
export function swapAntenna(records, { startS, endS, gainDb = 7, cableS = 0, northM = 0, amplifiedS = startS }) {
  const after = {
    antennaGainDb: gainDb,
    changeOf: () => ({ gainDb }),
    codeDelayS: cableS,
    carrierDelayS: cableS,
    offset: { northM, eastM: 0 },
  };
  const unplugged = { lost: true, antennaGainDb: -20 };
  const amplified = { antennaGainDb: 8, changeOf: () => ({ gainDb: 8 }) };
  const before = (timeS) => (timeS < amplifiedS ? null : amplified);
  return [...distortAll(records, (timeS) => (timeS < startS ? before(timeS) : timeS < endS ? unplugged : after))];
}

/** In seconds from the first epoch. */
export function windowOver(records, fromS, toS) {
  const startMs = records.find(({ epoch, gnssTimeMs }) => epoch && gnssTimeMs).gnssTimeMs;
  const times = { fromMs: startMs + 1000 * fromS, toMs: startMs + 1000 * toS };
  return newMaintenanceWindow({ ...times, by: 'field team', reason: 'antenna swap' });
}
