import { type ClockOffset, type InputRecord, newClockOffset, newEpoch, newInputRecord } from '../domain/records.ts';
import type { ReaderContext } from './format.ts';

/** None of gpsd, chrony and linuxptp says how good the host's own clock is, so it is taken to follow NTP over the internet. */
const pulseUncertaintyS = 0.01;
/** A time message leaves the receiver some tenths of a second after the instant that it names. */
const messageUncertaintyS = 0.3;

/** GNSS time minus the host's, measured at a pulse's edge or at the arrival of a message. */
export function hostClockOffset(reference: string, offsetS: number, isPulse: boolean): ClockOffset {
  return newClockOffset({ reference, offsetS, uncertaintyS: isPulse ? pulseUncertaintyS : messageUncertaintyS });
}

/** For a host whose clock the user knows better. It does not make the arrival of a message any sharper. */
export function setHostUncertainty(offset: ClockOffset, uncertaintyS: number): void {
  offset.declared = true;
  offset.uncertaintyS = offset.uncertaintyS === messageUncertaintyS ? messageUncertaintyS + uncertaintyS : uncertaintyS;
}

/** A timing host's clock usually follows its receiver, so it counts as independent only on the user's word. */
export function isIndependent({ declared, reference }: ClockOffset): boolean {
  return declared || !reference.startsWith('host (');
}

/** A comparison shows that the receiver gave the time, so a log of them is a device with an empty epoch for each. */
export function offsetRecord(
  { device, arrival }: ReaderContext,
  clockOffset: ClockOffset,
  loggedS: number,
): InputRecord {
  return newInputRecord({ device, clockOffset, epoch: newEpoch(), uptimeS: arrival?.monotonicS ?? loggedS });
}
