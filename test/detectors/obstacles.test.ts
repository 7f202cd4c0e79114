import { describe, expect, it } from 'vitest';
import { isAlarm } from '../../src/domain/alerts.ts';
import { Random } from '../../src/domain/random.ts';
import { distortAll } from '../../src/simulation/attacks/distorter.ts';
import { drawEvent, eventsScript } from '../../src/simulation/events/event-generator.ts';
import { each, ripple } from '../../src/simulation/events/shapes.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { alertsOf } from '../support/pipeline.ts';

const alarmsOf = async (records) => (await alertsOf(records, { fixed: true })).filter(isAlarm);

describe('behind a window, where each signal wanders by decibels', () => {
  function changed(gainDbOf) {
    const path = each('satellite', new Random(3), (own) => ({ lossDb: own.uniform(6, 20), fading: ripple(own, 90) }));
    const clean = simulateReceiver({ profile: 'nmea', durationS: 260, ephemerides: false });
    return [...clean].map((record, timeS) => {
      const signals = record.epoch.signals.map((signal) => {
        const { lossDb, fading } = path(signal);
        const gainDb = 3 * fading(timeS) - lossDb + (timeS > 200 ? gainDbOf(signal, lossDb) : 0);
        return { ...signal, cn0DbHz: Math.round(signal.cn0DbHz + gainDb) };
      });
      return { ...record, epoch: { ...record.epoch, signals } };
    });
  }

  it.each([
    [-8, 'jamming'],
    [12, 'spoofing'],
  ])('an even step of %d dB is %s', async (gainDb, cause) => {
    const [first] = await alarmsOf(changed(() => gainDb));
    expect(first).toMatchObject({ cause, timeS: expect.toSatisfy((timeS) => timeS > 200 && timeS < 210) });
  });

  it('what the wall had taken may come back', async () => {
    expect(await alarmsOf(changed((_, lossDb) => lossDb - 3))).toEqual([]);
  });
});

it('a bird that shades the sky down to the level of the last antenna is no alarm when it leaves', async () => {
  for (let seed = 1; seed <= 12; seed++) {
    const bird = eventsScript([{ ...drawEvent(seed, 'bird', 400), endS: 430, size: 5 + (seed % 4) }]);
    function script(timeS, scene) {
      if (timeS < 180) return timeS < 150 ? null : { lost: true };
      const shade = bird(timeS, scene)?.changeOf;
      return { changeOf: (signal) => ({ gainDb: 3.5 + (shade?.(signal).gainDb ?? 0) }) };
    }
    const clean = simulateReceiver({ profile: 'nmea', seed, durationS: 480, ephemerides: false });
    expect(await alarmsOf(distortAll(clean, script)), `seed ${seed}`).toEqual([]);
  }
});
