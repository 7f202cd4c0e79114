const units: [name: string, sizeS: number][] = [
  ['days', 86_400],
  ['h', 3600],
  ['s', 1],
  ['ms', 1e-3],
  ['us', 1e-6],
  ['ns', 1e-9],
];

/** The size of a time error, to three digits, in the unit that suits it. */
export function spellDuration(durationS: number): string {
  const sizeS = Number(Math.abs(durationS).toPrecision(3));
  const [name, unitS] = units.find(([, unitS]) => sizeS >= unitS) ?? units[units.length - 1];
  return `${Number((Math.abs(durationS) / unitS).toPrecision(3))} ${name}`;
}

/** For how long something lasted. */
export function spellSpan(spanS: number): string {
  const whole = Math.max(0, Math.round(spanS));
  const [minutes, hours] = [Math.floor(whole / 60), Math.floor(whole / 3600)];
  if (whole < 60) return `${whole} s`;
  if (minutes < 60) return `${minutes} min ${whole % 60} s`;
  return hours < 48 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} days`;
}

export function spellLength(lengthM: number): string {
  const sizeM = Math.abs(lengthM);
  return sizeM < 10_000 ? `${Math.round(sizeM)} m` : `${Math.round(sizeM / 1000)} km`;
}

export function spellDb(changeDb: number): string {
  return `${Math.abs(changeDb).toFixed(0)} dB`;
}
