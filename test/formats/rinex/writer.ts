import { utcMsToGpsS } from '../../../src/domain/time.ts';
import { simulateReceiver } from '../../../src/simulation/receiver/receiver.ts';

export const headerLine = (content, label) => content.padEnd(60) + label;
export const asText = (lines) => `${lines.join('\n')}\n`;

const pad = (value, width) => String(value).padStart(width);
const inGroups = (items, size) =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) => items.slice(index * size, (index + 1) * size));

/** Date and time in GPS time: year, month, day, hour and minute, then the seconds. */
function calendarOf(gpsS) {
  const date = new Date(Date.UTC(1980, 0, 6) + gpsS * 1000);
  const whole = [date.getUTCMonth() + 1, date.getUTCDate(), date.getUTCHours(), date.getUTCMinutes()];
  return { year: date.getUTCFullYear(), rest: whole.map((part) => pad(part, 3)).join(''), seconds: gpsS % 60 };
}

/** GPS L1 and L2 of a simulated reference station, rounded as RINEX stores them. */
export function stationEpochs(durationS = 6) {
  const round = (value) => Math.round(value * 1000) / 1000;
  const records = [...simulateReceiver({ profile: 'geodetic', durationS, ephemerides: false })];
  return records.map(({ gnssTimeMs, epoch }, index) => ({
    gnssTimeMs,
    signals: epoch.signals
      .filter(({ satellite }) => satellite[0] === 'G')
      // One satellite drops out for an epoch, and returns with a slip.
      .filter(({ satellite }) => index !== 2 || satellite !== epoch.signals[0].satellite)
      .map((signal) => ({
        satellite: signal.satellite,
        code: signal.code,
        pseudorangeM: round(signal.pseudorangeM),
        carrierPhaseCycles: round(signal.carrierPhaseCycles),
        dopplerHz: round(signal.dopplerHz),
        cn0DbHz: round(signal.cn0DbHz),
        slipped: index === 3 && signal.satellite === epoch.signals[0].satellite,
      })),
  }));
}

/** By satellite, its eight values and their two flags each. */
function fieldsOf(signals) {
  const fields = new Map();
  for (const { satellite, code, pseudorangeM, carrierPhaseCycles, dopplerHz, cn0DbHz, slipped } of signals) {
    if (!fields.has(satellite)) fields.set(satellite, Array(8).fill({ value: null, flags: '  ' }));
    [pseudorangeM, carrierPhaseCycles, dopplerHz, cn0DbHz].forEach((value, index) => {
      fields.get(satellite)[(code === '1C' ? 0 : 4) + index] = { value, flags: slipped && index === 1 ? '17' : ' 7' };
    });
  }
  return fields;
}

function headerOf(version) {
  return [
    headerLine(`${pad(version.toFixed(2), 9)}           OBSERVATION DATA    G`, 'RINEX VERSION / TYPE'),
    version < 3
      ? headerLine('     8    C1    L1    D1    S1    P2    L2    D2    S2', '# / TYPES OF OBSERV')
      : headerLine('G    8 C1C L1C D1C S1C C2W L2W D2W S2W', 'SYS / # / OBS TYPES'),
    headerLine('', 'END OF HEADER'),
  ];
}

function epochLineOf(version, gnssTimeMs, count) {
  const { year, rest, seconds } = calendarOf(utcMsToGpsS(gnssTimeMs));
  return `${version < 3 ? pad(year % 100, 3) : `> ${year}`}${rest}${pad(seconds.toFixed(7), 11)}  0${pad(count, 3)}`;
}

export function plainRinex(version, epochs) {
  const written = ({ value, flags }) => pad(value?.toFixed(3) ?? '', 14) + flags;
  const body = epochs.flatMap(({ gnssTimeMs, signals }) => {
    const fields = fieldsOf(signals);
    const start = epochLineOf(version, gnssTimeMs, fields.size);
    if (version >= 3) return [start, ...[...fields].map(([name, values]) => name + values.map(written).join(''))];
    return [
      ...inGroups([...fields.keys()], 12).map((names, index) => (index ? ' '.repeat(32) : start) + names.join('')),
      ...[...fields.values()].flatMap((values) => inGroups(values.map(written), 5).map((line) => line.join(''))),
    ];
  });
  return asText([...headerOf(version), ...body.map((line) => line.trimEnd())]);
}

const textDifference = (old, text) =>
  [...text.padEnd(old.length)].map((now, at) => (now === (old[at] ?? ' ') ? ' ' : now.replace(' ', '&'))).join('');

/** Third differences, as Hatanaka's program writes them. */
export function compactRinex(version, epochs) {
  let lastLine = '';
  let history = new Map();
  const body = epochs.flatMap(({ gnssTimeMs, signals }) => {
    const fields = fieldsOf(signals);
    const line =
      epochLineOf(version, gnssTimeMs, fields.size).padEnd(version < 3 ? 32 : 41) + [...fields.keys()].join('');
    const lines = [lastLine ? textDifference(lastLine, line) : line.replace(/^ /, '&'), ''];
    const next = new Map();
    for (const [satellite, values] of fields) {
      const before = history.get(satellite) ?? { arcs: [], flags: '' };
      const arcs = values.map(({ value }, index) => {
        if (value === null) return [];
        const arc = [Math.round(value * 1000)];
        for (const old of (before.arcs[index] ?? []).slice(0, 3)) arc.push(arc.at(-1) - old);
        return arc;
      });
      const flags = values.map((field) => field.flags).join('');
      const numbers = arcs.map((arc) => (arc.length === 1 ? `3&${arc[0]}` : (arc.at(-1) ?? '')));
      lines.push(`${numbers.join(' ')} ${textDifference(before.flags, flags)}`);
      next.set(satellite, { arcs, flags });
    }
    [lastLine, history] = [line, next];
    return lines.map((text) => text.trimEnd());
  });
  const first = headerLine(`${version < 3 ? 1 : 3}.0                 COMPACT RINEX FORMAT`, 'CRINEX VERS   / TYPE');
  return asText([first, headerLine('test', 'CRINEX PROG / DATE'), ...headerOf(version), ...body]);
}

export function navigationRinex(version, ephemerides, headerLines = []) {
  const number = (value) =>
    pad(
      value
        .toExponential(12)
        .replace(/e(.)(\d)$/, 'e$10$2')
        .replace('e', 'D'),
      19,
    );
  const body = ephemerides.flatMap((orbit) => {
    const { year, rest, seconds } = calendarOf(orbit.tocGpsS);
    const start =
      version < 3
        ? `${pad(Number(orbit.satellite.slice(1)), 2)}${pad(year % 100, 3)}${rest}${pad(seconds.toFixed(1), 5)}`
        : `${orbit.satellite} ${year}${rest}${pad(seconds, 3)}`;
    const rows = [
      [orbit.issueOfData, orbit.crsM, orbit.deltaNRadps, orbit.m0Rad],
      [orbit.cucRad, orbit.eccentricity, orbit.cusRad, orbit.sqrtA],
      [orbit.toeGpsS % 604_800, orbit.cicRad, orbit.omega0Rad, orbit.cisRad],
      [orbit.i0Rad, orbit.crcM, orbit.omegaRad, orbit.omegaDotRadps],
      [orbit.iDotRadps, 517, Math.floor(orbit.toeGpsS / 604_800), 0],
      [2, orbit.healthy ? 0 : 63, orbit.groupDelayS, orbit.groupDelayS],
      [0, 4],
    ];
    return [
      ...(version < 4 ? [] : [`> EPH ${orbit.satellite} ${orbit.satellite[0] === 'E' ? 'INAV' : 'LNAV'}`]),
      start + [orbit.af0S, orbit.af1Sps, orbit.af2Sps2].map(number).join(''),
      ...rows.map((row) => ' '.repeat(version < 3 ? 3 : 4) + row.map(number).join('')),
    ];
  });
  const first = headerLine(`${pad(version.toFixed(2), 9)}           N: GNSS NAV DATA`, 'RINEX VERSION / TYPE');
  return asText([first, ...headerLines, headerLine('', 'END OF HEADER'), ...body]);
}
