// A detector of your own for `scan`, `watch` and `run`. Name it in a topology:
//   detectors:
//     ceiling: { module: ceiling-detector.mjs, ceilingM: 2000 }
export default ({ defineCheck, defineDetector }) => {
  const check = defineCheck({
    detector: 'ceiling',
    check: 'altitude',
    aspect: 'position',
    unit: 'm',
    weight: 'decisive',
    cause: 'position_fault',
  });
  return defineDetector({
    name: 'ceiling',
    doc: 'A fix higher than our vehicles can go.',
    kinds: ['receiver', 'vehicle'],
    stateVersion: 1,
    parameters: { ceilingM: { default: 3000, min: 1, max: 100_000, unit: 'm', doc: 'The highest real altitude.' } },
    create: ({ ceilingM }) => ({
      start: () => ({}),
      judge(_state, frame) {
        const altitudeM = frame.epoch?.fix?.altitudeM ?? null;
        if (altitudeM === null) return [check.abstain('needs an altitude')];
        return [{ ...check.vote(altitudeM, ceilingM), finding: `the fix is ${Math.round(altitudeM)} m up` }];
      },
    }),
  });
};
