// Adds a detector of your own to the built-in ones: node altitude-ceiling.js RECORDING
// fixwatch is an ES module. Imported like this, it also loads in a CommonJS project.
import('fixwatch').then(async ({ alertJson, createWatcher, defineCheck, defineDetector, readRecording }) => {
  const name = 'ceiling';
  const check = defineCheck({
    detector: name,
    check: 'altitude',
    aspect: 'position',
    unit: 'm',
    weight: 'decisive',
    cause: 'position_fault',
  });

  const ceiling = defineDetector({
    name,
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

  const watcher = await createWatcher({ detectors: [ceiling] });
  function show({ alerts }) {
    for (const alert of alerts) console.log(JSON.stringify(alertJson(alert)));
  }
  for await (const records of readRecording(process.argv[2])) show(watcher.push(records));
  show(watcher.end());
});
