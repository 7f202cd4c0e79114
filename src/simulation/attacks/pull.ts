export const pullShapes = ['step', 'stairs', 'ramp', 'eased', 'growing'] as const;
export const pullEndings = ['goes on', 'holds', 'returns'] as const;

/** The error that a spoofer wants, over time. */
export interface Pull {
  /** Its full size. */
  timeNs: number;
  positionM: number;
  /** Clockwise from north. */
  bearingDeg: number;
  shape: (typeof pullShapes)[number];
  stairs: number;
  /** From the capture to the start of the pull, and from there to its full size. */
  waitS: number;
  riseS: number;
  ending: (typeof pullEndings)[number];
  /** At its full size, before it returns. */
  holdS: number;
}

/** Of the full size. The rate is per second, and leaves out steps. */
export interface Progress {
  share: number;
  rate: number;
}

function rise({ shape, stairs, riseS }: Pull, sinceS: number, goesOn: boolean): Progress {
  const part = sinceS / riseS;
  if (part < 0) return { share: 0, rate: 0 };
  if (shape === 'step' || (part >= 1 && !goesOn)) return { share: 1, rate: 0 };
  if (shape === 'stairs') return { share: (Math.floor(part * stairs) + 1) / stairs, rate: 0 };
  if (shape === 'ramp') return { share: part, rate: 1 / riseS };
  if (shape === 'growing') return { share: part ** 2, rate: (2 * part) / riseS };
  // An eased pull that goes on never slows down again.
  if (goesOn && part > 0.5) return { share: 0.5 + (Math.PI / 2) * (part - 0.5), rate: Math.PI / 2 / riseS };
  return { share: (1 - Math.cos(Math.PI * part)) / 2, rate: (Math.PI * Math.sin(Math.PI * part)) / 2 / riseS };
}

export function progressOf(pull: Pull, sinceCaptureS: number): Progress {
  const sinceS = sinceCaptureS - pull.waitS;
  const returningS = sinceS - pull.riseS - pull.holdS;
  if (pull.ending !== 'returns' || returningS < 0) return rise(pull, sinceS, pull.ending === 'goes on');
  const { share, rate } = rise(pull, returningS, false);
  return { share: 1 - share, rate: -rate };
}
