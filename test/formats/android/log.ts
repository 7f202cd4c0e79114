const clockColumns = 'TimeNanos,FullBiasNanos,BiasNanos,BiasUncertaintyNanos,HardwareClockDiscontinuityCount';

export const header = [
  '# Version: v3.0.6.4 Platform: 14',
  `# Raw,utcTimeMillis,${clockColumns},Svid,State,ReceivedSvTimeNanos,ReceivedSvTimeUncertaintyNanos,Cn0DbHz,` +
    'PseudorangeRateMetersPerSecond,AccumulatedDeltaRangeState,AccumulatedDeltaRangeMeters,CarrierFrequencyHz,' +
    'ConstellationType,CodeType,ChipsetElapsedRealtimeNanos',
  '# Fix,Provider,LatitudeDegrees,LongitudeDegrees,AltitudeMeters,SpeedMps,AccuracyMeters,BearingDegrees,UnixTimeMillis',
  '# Status,UnixTimeMillis,ConstellationType,Svid,CarrierFrequencyHz,AzimuthDegrees,ElevationDegrees,UsedInFix',
  `# Agc,utcTimeMillis,${clockColumns},AgcDb,CarrierFrequencyHz,ConstellationType`,
];

/** 1,000 s into GPS week 2300. */
const startNs = (2300n * 604_800n + 1000n) * 10n ** 9n;
export const startMs = Date.UTC(1980, 0, 6) + Number(startNs / 10n ** 6n) - 18_000;
export const travelNs = 70_000_000;

function clockOf({ atS = 0, hardwareS = 50 + atS, biasNs = 0, discontinuities = 0 }) {
  const hardwareNs = BigInt(hardwareS * 1e9);
  return [0, hardwareNs, hardwareNs - startNs - BigInt(atS * 1e9) + BigInt(biasNs), 0, 20, discontinuities];
}

/** A GPS L1 measurement `atS` after the start, unless told otherwise. */
export function raw(given = {}) {
  const { atS = 0, svid = 7, state = 16_431, system = 1, carrierHz = 1_575_420_030, carrierState = 1 } = given;
  const { sentNs = (1000 + atS) * 1e9 - travelNs, codeType = 'C', systemS = 900 + atS } = given;
  const values = [svid, state, sentNs, 15, 41.5, -190.29367, carrierState, 380.587, carrierHz, system, codeType];
  return ['Raw', ...clockOf(given), ...values, systemS * 1e9].join(',');
}

export const agc = (given) => ['Agc', ...clockOf(given), -3.5, 1_575_420_000, 1].join(',');
export const fix = (atS, provider = 'GPS') => `Fix,${provider},48.1,11.5,560,2,4,90,${startMs + atS * 1000}`;
export const log = (...rows) => `${[...header, ...rows].join('\n')}\n`;
