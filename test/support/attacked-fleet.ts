import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { isAlarm } from '../../src/domain/alerts.ts';
import { newSite } from '../../src/domain/records.ts';
import { injectAttack } from '../../src/simulation/attacks/receiver-attacks.ts';
import { simulateFleet } from '../../src/simulation/fleet.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { Stamper } from '../../src/sources/stamper.ts';
import { compileTopology } from '../../src/topology/pipeline.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { deviceLines, eventually, plain } from './kafka.ts';

export const attacksFromS = 100;
export const durationS = 210;

let cached;

/** A site under one jammer, four other attacked receivers, an attacked drone, and what an undisturbed run makes of them. */
async function attackedFleet() {
  if (cached) return cached;
  const fleet = simulateFleet({ receivers: 26, drones: 1, attacksFromS });
  const stamper = new Stamper('fleet', fleet.siteOf);
  const seconds = Array.from({ length: durationS }, (_, timeS) =>
    fleet.until(timeS).map((record) => stamper.stamp(record)),
  );
  seconds.push(stamper.end());
  const { alerts, statuses } = (await compileTopology(loadTopology()))().process(structuredClone(seconds.flat()));
  const lines = deviceLines(plain(alerts));
  expect(new Set(lines.filter(isAlarm).map(({ devices }) => devices[0])).size).toBeGreaterThanOrEqual(10);
  cached = {
    seconds,
    lines,
    endS: new Map(statuses.map(({ device, timeS }) => [device, timeS])),
    jammed: fleet.attacks.filter(({ name }) => name === 'jamming').map(({ device }) => device),
  };
  return cached;
}

/** What must not change, whatever fails. */
export function alarmsOf(lines) {
  const alarms = deviceLines(lines).filter(isAlarm);
  return [
    ...new Set(alarms.map(({ devices, cause, onsetS }) => `${devices[0]} ${cause} from ${onsetS.toFixed(2)}`)),
  ].sort();
}

/** Sends the fleet's records to a deployment a stretch at a time, and checks what comes of them. */
export async function playFleet(deployment) {
  const fleet = await attackedFleet();
  let sentS = 0;
  const play = {
    ...fleet,
    /** In many small writes, so that a fault meanwhile finds work in flight. */
    async until(timeS) {
      for (; sentS < Math.min(timeS, fleet.seconds.length); await sleep(20)) {
        const toS = Math.min(timeS, sentS + (sentS < attacksFromS - 20 ? 20 : 2));
        await deployment.send(fleet.seconds.slice(sentS, toS).flat());
        sentS = toS;
      }
    },
    caughtUp: (timeS = sentS) =>
      eventually(async () => {
        const reached = new Map();
        for (const { record } of await deployment.entries('status')) {
          reached.set(record.device, Math.max(reached.get(record.device) ?? 0, record.timeS));
        }
        const behind = [...fleet.endS].filter(([device, endS]) => !(reached.get(device) >= Math.min(endS, timeS) - 7));
        expect(behind).toEqual([]);
      }),
    /** Until the first alarms are out and the other attacks are about to begin. */
    async intoTheAttack() {
      await play.until(attacksFromS + 8);
      await eventually(async () => expect(alarmsOf(await deployment.records('alerts'))).not.toEqual([]));
    },
    async toTheEnd() {
      await play.until(Number.POSITIVE_INFINITY);
      await play.caughtUp();
    },
    /** Line for line, ids included. */
    async expectSameLines() {
      await play.toTheEnd();
      await eventually(async () =>
        expect(deviceLines(await deployment.records('alerts')).length).toBeGreaterThanOrEqual(fleet.lines.length),
      );
      expect(deviceLines(await deployment.records('alerts'))).toEqual(fleet.lines);
    },
    async expectSameAlarms() {
      const expected = alarmsOf(fleet.lines);
      await eventually(async () =>
        expect(alarmsOf(await deployment.records('alerts')).length).toBeGreaterThanOrEqual(expected.length),
      );
      expect(alarmsOf(await deployment.records('alerts'))).toEqual(expected);
    },
  };
  return play;
}

/** A fixed antenna whose position steps away after 100 s, for good. */
export function movedAntenna(device = 'roof', durationS = 130) {
  const stamper = new Stamper('session', () => newSite({ fixed: true }));
  const records = injectAttack(simulateReceiver({ device, profile: 'nmea', durationS }), {
    kind: 'position-step',
    startS: 100,
  });
  return [...records].map((record) => stamper.stamp(record));
}
