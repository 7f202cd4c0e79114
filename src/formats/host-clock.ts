import { type ClockOffset, newClockOffset } from '../domain/records.ts';

/** Neither gpsd nor chrony's log says how good the host's own clock is, so it is taken to follow NTP over the internet. */
const pulseUncertaintyS = 0.01;
/** A time message leaves the receiver some tenths of a second after the instant that it names. */
const messageUncertaintyS = 0.3;

/** GNSS time minus the host's, measured at a pulse's edge or at the arrival of a message. */
export function hostClockOffset(reference: string, offsetS: number, isPulse: boolean): ClockOffset {
  return newClockOffset({ reference, offsetS, uncertaintyS: isPulse ? pulseUncertaintyS : messageUncertaintyS });
}

/** For a host whose clock the user knows better. It does not make the arrival of a message any sharper. */
export function setHostUncertainty(offset: ClockOffset, uncertaintyS: number): void {
  offset.uncertaintyS = offset.uncertaintyS === messageUncertaintyS ? messageUncertaintyS + uncertaintyS : uncertaintyS;
}
