// What lies in the input topic, or matters only to detectors, is left out of the topics after them.
import { type Epoch, type Frame, newSignal } from '../../domain/records.ts';

export function withoutRanges(epoch: Epoch | null): Epoch | null {
  if (!epoch?.signals.length) return epoch;
  const signals = epoch.signals.map(({ satellite, code, cn0DbHz, elevationDeg, azimuthDeg, used }) =>
    newSignal({ satellite, code, cn0DbHz, elevationDeg, azimuthDeg, used }),
  );
  return { ...epoch, signals };
}

/** Fusion asks only whether there were samples. */
export function forFusion(frame: Frame): Frame {
  const [epoch, samples] = [withoutRanges(frame.epoch), frame.samples.slice(-1)];
  return { ...frame, epoch, samples, slots: [], cn0Db: null, carrierM: null, codeM: null, peers: null };
}
