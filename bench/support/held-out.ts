/** Receivers that nothing is tuned to or trained on, so that they can judge the result. */
const heldOutFiles = /(^|\/)(receivers\/(96810592|HoDenLu|TLSE|ACOR|KMS3|OB71|york|GEOP|NMBUS)|field\/pairs\/)/;

export const recordingSets = ['tuning', 'held-out'] as const;
export type RecordingSet = (typeof recordingSets)[number];

/** By a recording's path, from the folder of the recordings or above. */
function isHeldOut(file: string): boolean {
  return heldOutFiles.test(file);
}

export function inSet(set: RecordingSet, file: string): boolean {
  return isHeldOut(file) === (set === 'held-out');
}
