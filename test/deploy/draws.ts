// The embedded monitor, with its store and its Alertmanager sink, through a random story on a simulated clock.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { openMonitor } from '../../src/app/live/monitor.ts';
import { defineCheck } from '../../src/detectors/check.ts';
import { defineDetector } from '../../src/detectors/detector.ts';
import { Random } from '../../src/domain/random.ts';
import { newEpoch, newFix, newInputRecord, newPosition, newSite } from '../../src/domain/records.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { yamlFile } from '../sinks/support.ts';
import { scratchFolder } from '../support/pipeline.ts';
import { AlertmanagerModel } from './alertmanager-model.ts';

const troubleS = 300;
const acceptAtS = 380;
export const endS = 680;
/** Beyond a mishap itself: the longest pause between two attempts, and the period of resending. */
const retryS = 15;
const resendS = 30;

const devices = Array.from({ length: 9 }, (_, index) => {
  const area = index < 5 ? 0 : 1;
  const surveyed = newPosition({ latitudeDeg: 50 + 5 * area + 0.01 * index, longitudeDeg: 20 });
  const labels = { team: `team-${area}`, rack: index < 3 ? 'a' : 'b' };
  return { device: `rx-${index}`, area, site: newSite({ name: `site-${index >> 2}`, fixed: true, surveyed, labels }) };
});

export function drawStory(seed, kinds = ['kill', 'kill in a post', 'restart', 'outage', 'lost answers', 'amnesia']) {
  const random = new Random(seed);
  const between = (least, most) => least + random.integer(most - least + 1);
  const pick = (list) => random.pick(list);
  const attacks = Array.from({ length: between(2, 6) }, () => {
    const [startS, lastsS, spreadS] = [between(5, troubleS - 60), pick([3, 20, 60, 150]), pick([0, 5, 45])];
    const [cause, area] = [pick(['jamming', 'jamming', 'spoofing']), between(0, 1)];
    const hit = pick([[pick(devices)], devices.filter((each) => each.area === area && random.chance(0.85))]);
    return hit.map(({ device }) => {
      const fromS = startS + between(0, spreadS);
      return { device, cause, fromS, toS: fromS + lastsS + pick([0, 0, between(0, 120)]) };
    });
  }).flat();
  const mishaps = Array.from({ length: between(0, 5) }, () => {
    const fromS = pick([
      between(5, acceptAtS + 60),
      pick(attacks.length > 0 ? attacks : [{ toS: 5 }]).toS + between(10, 60),
    ]);
    return { kind: pick(kinds), fromS, toS: fromS + pick([1, 5, 40, 100]) };
  });
  return { attacks, mishaps };
}

function scriptedDetector(attacks) {
  const shared = { detector: 'scripted', unit: '' };
  const checks = {
    jamming: defineCheck({ ...shared, check: 'jamming', cause: 'jamming', aspect: 'signal', weight: 'sufficient' }),
    spoofing: defineCheck({ ...shared, check: 'spoofing', cause: 'spoofing', aspect: 'time', weight: 'decisive' }),
  };
  const judge = (_, { device, uptimeS }) =>
    Object.entries(checks).map(([cause, check]) => {
      const on = (each) => each.device === device && each.cause === cause && uptimeS >= each.fromS;
      return check.vote(attacks.some((each) => on(each) && uptimeS < Math.min(each.toS, acceptAtS)) ? 2 : 0, 1);
    });
  const create = () => ({ start: () => ({}), judge });
  return defineDetector({ name: 'scripted', doc: '', kinds: ['receiver'], stateVersion: 1, parameters: {}, create });
}

/** Needs fake timers. Gives the lines with their times, the posts, the model, and the spans in which paging could stall. */
export async function play({ attacks, mishaps }) {
  const startMs = Date.now();
  const nowS = () => (Date.now() - startMs) / 1000;
  const during = (...kinds) =>
    mishaps.find(({ kind, fromS, toS }) => kinds.includes(kind) && nowS() >= fromS && nowS() < toS);
  const run = { lines: [], posts: [], model: new AlertmanagerModel(), stalls: [] };
  const note = (line) => run.lines.push({ ...line, atS: nowS() });
  const folder = scratchFolder();
  const detector = scriptedDetector(attacks);
  const closing = [];
  let [life, monitor, downUntilS, accepted] = [0, null, 0, false];

  async function start() {
    const sinks = { alerts: [{ type: 'alertmanager', url: `http://127.0.0.1/${life}` }] };
    const topology = loadTopology(yamlFile({ only: ['scripted'], sinks }, 'topology.yaml', folder), [detector]);
    monitor = await openMonitor({ topology, stateFolder: join(folder, `state-${life}`), onAlert: note });
  }

  /** The next life gets the folder as it is at this instant, and nothing that this one does later reaches anyone. */
  function kill(untilS) {
    cpSync(join(folder, `state-${life}`), join(folder, `state-${++life}`), { recursive: true });
    closing.push(monitor.close());
    run.stalls.push([nowS(), untilS + 1]);
    [monitor, downUntilS] = [null, untilS];
  }

  vi.stubGlobal('fetch', async (url, { body }) => {
    if (!url.pathname.startsWith(`/${life}/`) || during('outage', 'amnesia')) throw new Error('connection refused');
    if (body) {
      const alerts = JSON.parse(body).map(({ labels, startsAt, endsAt }) => ({ labels, ended: endsAt <= startsAt }));
      run.posts.push({ atS: nowS(), alerts });
      run.model.post(nowS(), alerts);
      const fatal = monitor && during('kill in a post');
      if (fatal) kill(fatal.toS);
      if (fatal || during('lost answers')) throw new Error('connection reset');
    }
    return new Response(null, { headers: { date: new Date().toUTCString() } });
  });

  for (let timeS = 0; timeS < endS; timeS++) {
    for (const { kind, toS } of mishaps.filter(({ fromS }) => fromS === timeS)) {
      if (kind === 'amnesia') run.model.restart(timeS);
      if (['outage', 'amnesia', 'lost answers'].includes(kind))
        run.stalls.push([timeS, toS + (kind === 'amnesia' ? resendS : retryS)]);
      if (monitor === null || !['kill', 'restart'].includes(kind)) continue;
      if (kind === 'restart') {
        const stopping = monitor;
        monitor = null;
        await Promise.all([stopping.close(), vi.advanceTimersByTimeAsync(0)]);
        monitor = stopping;
      }
      kill(toS);
    }
    if (monitor === null && timeS >= downUntilS) await start();
    if (monitor !== null && (timeS < acceptAtS || !accepted)) {
      accepted = timeS >= acceptAtS;
      const records = devices.map(({ device, site }) => {
        const given = accepted ? { control: 'accept' } : { epoch: newEpoch({ fix: newFix(site.surveyed) }) };
        return newInputRecord({ device, site, uptimeS: timeS, receivedAtMs: Date.now(), ...given });
      });
      monitor.process(records).alerts.forEach(note);
    }
    await vi.advanceTimersByTimeAsync(startMs + 1000 * (timeS + 1) - Date.now());
  }
  run.model.runUntil(endS);
  await Promise.all([monitor.close(), ...closing, vi.advanceTimersByTimeAsync(10_000)]);
  return run;
}
