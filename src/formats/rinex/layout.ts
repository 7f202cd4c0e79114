import type { Header } from './header.ts';

/** Where one signal's values stand among a satellite's; -1 where the file has none. */
export interface SignalColumns {
  code: string;
  range: number;
  phase: number;
  doppler: number;
  strength: number;
}

/** The values that the file lists for each satellite of one constellation. */
export interface Layout {
  divisors: number[];
  signals: SignalColumns[];
}

const measures: Record<string, Exclude<keyof SignalColumns, 'code'>> = {
  C: 'range',
  P: 'range',
  L: 'phase',
  D: 'doppler',
  S: 'strength',
};

/** RINEX 2 names only the band. Its phase, Doppler and strength go with the code that receivers track there. */
function codeOfVersion2(system: string, [measure, band]: string, types: string[]): string {
  if (system === 'E') return `${band}X`;
  if (system === 'C') return band === '1' ? '2I' : `${band}I`;
  if (band !== '1' && band !== '2') return `${band}X`;
  const followsPrecise = types.includes(`P${band}`) && (band === '2' || !types.includes('C1'));
  if (measure === 'P' || (measure !== 'C' && followsPrecise)) return band + (system === 'R' ? 'P' : 'W');
  return band === '1' || system === 'R' ? `${band}C` : '2X';
}

function codeOf({ version }: Header, system: string, type: string, types: string[]): string {
  if (type.length === 2) return codeOfVersion2(system, type, types);
  // BeiDou B1I was band 1 in RINEX 3.02 only, and 1X has meant B1C since 3.04.
  const isB1I = system === 'C' && (version < 3.04 ? /^.1[IQX]/ : /^.1[IQ]/).test(type);
  return isB1I ? `2${type[2]}` : type.slice(1);
}

export function layoutOf(header: Header, system: string): Layout {
  const types = header.types.get(header.version < 3 ? '' : system) ?? [];
  const signals = new Map<string, SignalColumns>();
  types.forEach((type, column) => {
    if (!/^[CPLDS]\d[A-Z]?$/.test(type)) return;
    const code = codeOf(header, system, type, types);
    const columns = signals.get(code) ?? { code, range: -1, phase: -1, doppler: -1, strength: -1 };
    columns[measures[type[0]]] = column;
    signals.set(code, columns);
  });
  return {
    divisors: types.map((type) => header.scales.get(system + type) ?? header.scales.get(system) ?? 1),
    signals: [...signals.values()],
  };
}
