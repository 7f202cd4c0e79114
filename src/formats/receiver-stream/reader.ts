import { Broadcasts } from '../broadcast/broadcasts.ts';
import { EpochAssembler } from '../epochs/assembler.ts';
import type { Reader, ReaderContext } from '../format.ts';
import { Framer, type Framing } from '../framer.ts';
import { nmeaFraming, phoneWrapping } from '../nmea/framing.ts';
import { NmeaMapping } from '../nmea/mapping.ts';
import { rtcmFraming } from '../rtcm/framing.ts';
import { RtcmMapping } from '../rtcm/mapping.ts';
import { sbfFraming } from '../sbf/framing.ts';
import { SbfMapping } from '../sbf/mapping.ts';
import { ubxFraming } from '../ubx/framing.ts';
import { UbxMapping } from '../ubx/mapping.ts';

interface Protocol extends Framing {
  mapping: { take(bytes: Buffer, start: number, length: number): void };
}

/** Reads what a receiver sends on one port: NMEA 0183, UBX, RTCM 3 and SBF in any mix. */
export function receiverStreamReader(context: ReaderContext): Reader {
  const epochs = new EpochAssembler(context);
  const broadcasts = new Broadcasts(epochs);
  // SBF and NMEA both start with a dollar sign, and SBF is the quicker to rule out.
  const protocols: Protocol[] = [
    { ...sbfFraming, mapping: new SbfMapping(epochs, broadcasts) },
    { ...nmeaFraming, mapping: new NmeaMapping(epochs) },
    { ...ubxFraming, mapping: new UbxMapping(epochs, broadcasts) },
    { ...rtcmFraming, mapping: new RtcmMapping(epochs, broadcasts) },
    ...phoneWrapping.map((framing) => ({ ...framing, mapping: { take() {} } })),
  ];
  function damaged(reason: string): void {
    epochs.corrupt();
    context.reject(reason);
  }
  const framer = new Framer(protocols, {
    frame({ name, mapping }, bytes, start, length) {
      try {
        mapping.take(bytes, start, length);
      } catch (error) {
        // The checksum holds, but the message is shorter than its own fields say.
        if (!(error instanceof RangeError)) throw error;
        damaged(`malformed ${name} message`);
      }
    },
    corrupt({ name }, bytes, start) {
      // Some phones never get the checksum of their proprietary sentences right, and none of those is read.
      if (bytes.toString('latin1', start, start + 2) !== '$P') damaged(`bad ${name} checksum`);
    },
    skipped: (count) => context.reject('bytes between frames', count),
  });
  return {
    push: (chunk) => framer.push(chunk),
    idle: () => epochs.idle(),
    end(): void {
      if (framer.end()) context.warn('the data is truncated in its last message');
      epochs.close();
      if (epochs.clock.undated) context.warn('the data has times of day and no date; give one with --date');
    },
  };
}
