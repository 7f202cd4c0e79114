import type { Broadcasts } from '../broadcast/broadcasts.ts';
import type { EpochAssembler } from '../epochs/assembler.ts';
import { Fields } from '../fields.ts';
import { infNotice, monSys, RadioPaths, secOsnma, secSig } from './health.ts';
import { navSat, navSig, navSvinfo, RawMeasurements, rxmMeasx, rxmRaw } from './signals.ts';
import * as solution from './solution.ts';
import { rxmSfrb, rxmSfrbx } from './subframes.ts';
import { navTimels, surveyIn, timTos, timTp } from './timing.ts';

type Take = (payload: Fields, epochs: EpochAssembler, name: string) => void;

/** Maps UBX messages, of u-blox 6 to X20, to epochs and navigation data. */
export class UbxMapping {
  readonly #epochs: EpochAssembler;
  readonly #raw = new RawMeasurements();
  readonly #paths = new RadioPaths();
  /** By class and id. */
  readonly #messages: Map<number, [name: string, take: Take]>;

  constructor(epochs: EpochAssembler, broadcasts: Broadcasts) {
    this.#epochs = epochs;
    this.#messages = new Map<number, [string, Take]>([
      [0x0101, ['NAV-POSECEF', solution.navPosecef]],
      [0x0102, ['NAV-POSLLH', solution.navPosllh]],
      [0x0103, ['NAV-STATUS', solution.navStatus]],
      [0x0104, ['NAV-DOP', solution.navDop]],
      [0x0106, ['NAV-SOL', solution.navSol]],
      [0x0107, ['NAV-PVT', solution.navPvt]],
      [0x0111, ['NAV-VELECEF', solution.navVelecef]],
      [0x0112, ['NAV-VELNED', solution.navVelned]],
      [0x0114, ['NAV-HPPOSLLH', solution.navHpposllh]],
      [0x0120, ['NAV-TIMEGPS', solution.navTimegps]],
      [0x0121, ['NAV-TIMEUTC', solution.navTimeutc]],
      [0x0122, ['NAV-CLOCK', solution.navClock]],
      [0x0126, ['NAV-TIMELS', navTimels]],
      [0x0130, ['NAV-SVINFO', navSvinfo]],
      [0x0135, ['NAV-SAT', navSat]],
      [0x013b, ['NAV-SVIN', surveyIn]],
      [0x0143, ['NAV-SIG', navSig]],
      [0x0161, ['NAV-EOE', solution.navEoe]],
      [0x0210, ['RXM-RAW', rxmRaw]],
      [0x0211, ['RXM-SFRB', (payload) => rxmSfrb(payload, broadcasts)]],
      [0x0213, ['RXM-SFRBX', (payload) => rxmSfrbx(payload, broadcasts)]],
      [0x0214, ['RXM-MEASX', rxmMeasx]],
      [0x0215, ['RXM-RAWX', (...message) => this.#raw.take(...message)]],
      [0x0402, ['INF-NOTICE', infNotice]],
      [0x0a09, ['MON-HW', (...message) => this.#paths.monHw(...message)]],
      [0x0a31, ['MON-SPAN', (...message) => this.#paths.monSpan(...message)]],
      [0x0a38, ['MON-RF', (...message) => this.#paths.monRf(...message)]],
      [0x0a39, ['MON-SYS', monSys]],
      [0x0d01, ['TIM-TP', timTp]],
      [0x0d04, ['TIM-SVIN', surveyIn]],
      [0x0d12, ['TIM-TOS', timTos]],
      [0x2709, ['SEC-SIG', secSig]],
      [0x270a, ['SEC-OSNMA', secOsnma]],
    ]);
  }

  take(bytes: Buffer, start: number, length: number): void {
    const id = (bytes[start + 2] << 8) | bytes[start + 3];
    const known = this.#messages.get(id);
    this.#epochs.context.saw(known?.[0] ?? `UBX ${id.toString(16).padStart(4, '0')}`);
    // An empty payload is a poll.
    if (known !== undefined && length > 8) known[1](new Fields(bytes, start + 6, length - 8), this.#epochs, known[0]);
  }
}
