// A detector of your own for `scan`, `watch` and `run`. Name it in a topology:
//   detectors:
//     geofence: { module: geofence.mjs, latitudeDeg: 60.17, longitudeDeg: 24.94, radiusM: 50000 }
const earthRadiusM = 6_371_000;

function distanceM(one, other) {
  const [from, to, across] = [one.latitudeDeg, other.latitudeDeg, other.longitudeDeg - one.longitudeDeg].map(
    (angleDeg) => (angleDeg * Math.PI) / 180,
  );
  const haversine = Math.sin((to - from) / 2) ** 2 + Math.cos(from) * Math.cos(to) * Math.sin(across / 2) ** 2;
  return 2 * earthRadiusM * Math.asin(Math.min(1, Math.sqrt(haversine)));
}

export default ({ defineCheck, defineDetector }) => {
  const name = 'geofence';
  const check = defineCheck({
    detector: name,
    check: 'distance',
    aspect: 'position',
    unit: 'm',
    weight: 'decisive',
    cause: 'position_fault',
  });
  return defineDetector({
    name,
    doc: 'A fix outside the area where our devices work.',
    kinds: ['receiver', 'vehicle'],
    stateVersion: 1,
    parameters: {
      latitudeDeg: { default: 0, min: -90, max: 90, unit: 'deg', doc: 'Of the centre.' },
      longitudeDeg: { default: 0, min: -180, max: 180, unit: 'deg', doc: 'Of the centre.' },
      radiusM: { default: 50_000, min: 1, max: 20_000_000, unit: 'm', doc: 'How far our devices go.' },
    },
    create: (fence) => ({
      start: () => ({}),
      judge(_state, { epoch }) {
        if (!epoch?.fix) return [check.abstain('needs a fix')];
        const awayM = distanceM(fence, epoch.fix);
        return [{ ...check.vote(awayM, fence.radiusM), finding: `the fix is ${Math.round(awayM)} m from the centre` }];
      },
    }),
  });
};
