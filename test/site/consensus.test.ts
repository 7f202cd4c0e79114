import { expect, it, onTestFinished } from 'vitest';
import { openMonitor } from '../../src/app/live/monitor.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { distantSites, forgeOneClock } from '../support/site.ts';

/** The lines of this detector alone. */
async function storyOf(seconds) {
  const topology = loadTopology();
  topology.detectors = topology.detectors.filter(({ name }) => ['fleet-navigation', 'motion'].includes(name));
  const monitor = await openMonitor({ topology });
  onTestFinished(() => monitor.close());
  return seconds
    .flatMap((records) => monitor.process(records).alerts)
    .map(({ devices, state, cause }) => `${devices} ${state} ${cause}`);
}

const caught = ['site-3 firing spoofing', 'site-3 resolved spoofing'];
const changing = (count, change) => (heard) => {
  for (const { ephemeris } of heard.slice(0, count)) change(ephemeris);
  return heard;
};

it('calls an ephemeris forged that three distant sites received otherwise, until the true one is back', async () => {
  expect(await storyOf(distantSites(forgeOneClock))).toEqual(caught);
});

it('takes three satellites where the forger gives its orbits a time of their own', async () => {
  const later = (ephemeris) => (ephemeris.toeGpsS += 16);
  expect(await storyOf(distantSites(changing(1, later)))).toEqual([]);
  expect(await storyOf(distantSites(changing(8, later)))).toEqual(caught);
});

it('calls a count of leap seconds forged, but not an announcement', async () => {
  const claiming = (fields) => (heard) => {
    Object.assign(heard.at(-1).leapSeconds, fields);
    return heard;
  };
  expect(await storyOf(distantSites(claiming({ current: 17 })))).toEqual(caught);
  expect(await storyOf(distantSites(claiming({ future: 19 })))).toEqual([]);
});

it('allows for rounding', async () => {
  expect(await storyOf(distantSites(changing(8, (ephemeris) => (ephemeris.af0S += 1e-8))))).toEqual([]);
});

it('takes neither two sites nor many neighbours for the truth', async () => {
  expect(await storyOf(distantSites(forgeOneClock, [5, 10]))).toEqual([]);
  expect(await storyOf(distantSites(forgeOneClock, [5, 5.1, 5.2, 5.3, 15]))).toEqual([]);
});
