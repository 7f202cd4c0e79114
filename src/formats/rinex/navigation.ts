import { type Ephemeris, type Navigation, newEphemeris, newInputRecord, newNavigation } from '../../domain/records.ts';
import { secondsPerWeek } from '../../domain/time.ts';
import type { ReaderContext } from '../format.ts';
import type { LineHandler } from '../lines.ts';
import { calendarS, floatAt, satelliteAt } from './columns.ts';
import type { Header } from './header.ts';

const fieldWidth = 19;
/** The eighth line holds only the time of transmission and the fit interval. */
const orbitLines = 7;
const maxRecordLines = 16;

/** Four to a line; the first is the place of the record's time. */
function fieldsOf(lines: string[], indent: number): number[] {
  return lines.flatMap((line) => [0, 1, 2, 3].map((index) => floatAt(line, indent + index * fieldWidth, fieldWidth)));
}

/** RINEX 4.01, tables A9, A13 and A17. */
function ephemerisOf(satellite: string, tocGpsS: number, fields: number[]): Ephemeris {
  const [, af0S, af1Sps, af2Sps2, issueOfData, crsM, deltaNRadps, m0Rad, cucRad, eccentricity, cusRad, sqrtA] = fields;
  const [toeS, cicRad, omega0Rad, cisRad, i0Rad, crcM, omegaRad, omegaDotRadps, iDotRadps, sources] = fields.slice(12);
  const [health, groupDelayS, e5bGroupDelayS] = fields.slice(25);
  const clockIsForE5b = satellite[0] === 'E' && (sources & 0x102) === 0;
  return newEphemeris({
    satellite,
    // Writers disagree on how weeks are numbered, and the two reference times lie close together.
    toeGpsS: toeS + secondsPerWeek * Math.round((tocGpsS - toeS) / secondsPerWeek),
    tocGpsS,
    issueOfData: issueOfData | 0,
    // QZSS uses the lowest bit for a signal that is not ranged on.
    healthy: (satellite[0] === 'J' ? health & ~1 : health) === 0,
    sqrtA,
    eccentricity,
    i0Rad,
    omega0Rad,
    omegaRad,
    m0Rad,
    deltaNRadps,
    omegaDotRadps,
    iDotRadps,
    cucRad,
    cusRad,
    crcM,
    crsM,
    cicRad,
    cisRad,
    af0S,
    af1Sps,
    af2Sps2,
    groupDelayS: clockIsForE5b ? e5bGroupDelayS : groupDelayS,
  });
}

/** The body of a navigation file: the orbits of GPS, Galileo and QZSS, and the GPS ionosphere. */
export class NavigationRecords implements LineHandler {
  readonly #context: ReaderContext;
  readonly #header: Header;
  /** RINEX 4 announces each record: `> EPH G02 LNAV`. */
  #announced = '';
  #lines: string[] = [];
  #orbits = 0;

  constructor(context: ReaderContext, header: Header) {
    this.#context = context;
    this.#header = header;
    const { leapSeconds, ionosphereAlpha: alpha, ionosphereBeta: beta } = header;
    // Even when empty, this record shows that the file is one of navigation data.
    this.#emit({ leapSeconds, ionosphere: alpha && beta ? { alpha, beta } : null });
  }

  line(text: string, _lineNumber: number, complete: boolean): void {
    if (text.trim() === '') return;
    const starts = this.#header.version < 4 ? text.slice(0, 2) !== '  ' : text[0] === '>';
    if (starts) this.#close(false);
    if (text[0] === '>') this.#announced = text;
    else if (this.#lines.length < maxRecordLines && (complete || this.#lines.length >= orbitLines))
      this.#lines.push(text);
  }

  end(): void {
    this.#close(true);
    if (this.#orbits === 0) this.#context.warn('the navigation file holds no GPS, Galileo or QZSS orbits');
  }

  #emit(content: Partial<Navigation>): void {
    const navigation = newNavigation({ ...content, fromFile: true });
    this.#context.emit(newInputRecord({ device: this.#context.device, navigation }));
  }

  #close(atEnd: boolean): void {
    const lines = this.#lines;
    this.#lines = [];
    if (lines.length === 0) return;
    if (this.#header.version < 4 || /^> EPH ... [LIF]NAV/.test(this.#announced)) this.#readOrbit(lines, atEnd);
    else if (/^> ION G.. LNAV/.test(this.#announced)) this.#readIonosphere(lines);
  }

  #readIonosphere(lines: string[]): void {
    const values = fieldsOf(lines, 4).slice(1, 9);
    if (values.length < 8 || values.some(Number.isNaN)) this.#context.reject('damaged RINEX navigation record');
    else this.#emit({ ionosphere: { alpha: values.slice(0, 4), beta: values.slice(4) } });
  }

  #readOrbit(lines: string[], atEnd: boolean): void {
    const { version, fileType, system } = this.#header;
    // In RINEX 2 the type of the file names the constellation.
    const ofFile = fileType === 'N' ? system.replace(/[^EJRC]/, 'G') : fileType.replace(/[^EL]/, 'R').replace('L', 'E');
    const first = version < 3 ? ofFile + lines[0] : lines[0];
    const satellite = satelliteAt(first, 0);
    if (satellite !== null && !'GEJ'.includes(satellite[0])) return;
    const tocGpsS = calendarS(first.slice(3, 23).trim().split(/ +/).map(Number));
    const ephemeris = satellite && ephemerisOf(satellite, tocGpsS, fieldsOf(lines, version < 3 ? 3 : 4));
    if (ephemeris && lines.length >= orbitLines && !Object.values(ephemeris).some(Number.isNaN)) {
      this.#orbits++;
      this.#context.saw('RINEX ephemeris');
      this.#emit({ satellite, ephemeris });
    } else if (atEnd) this.#context.warn('the file is truncated; its last orbit is incomplete and was left out');
    else this.#context.reject('damaged RINEX navigation record');
  }
}
