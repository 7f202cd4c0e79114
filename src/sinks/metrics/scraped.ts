import { setImmediate as breathe } from 'node:timers/promises';
import { Counter, Gauge, type Registry } from 'prom-client';

export type Sample = [labels: Record<string, string | number>, value: number];

type Declare = (name: string, help: string, labelNames: string[], read: () => Sample[]) => void;

/**
 * Declares metrics whose samples are worked out at each scrape, so that a series ends with its subject and the hot path
 * does nothing for it. Samples with the same labels add up. Each metric has its own turn of the event loop, in order,
 * so that a scrape does not hold up the records for all of them.
 */
export function scraped(registry: Registry): { gauge: Declare; counter: Declare } {
  let turn: Promise<unknown> = Promise.resolve();
  function declaring(create: (settings: { name: string; help: string }) => Gauge | Counter): Declare {
    return (name, help, labelNames, read) => {
      async function collect(): Promise<void> {
        turn = turn.then(() => breathe());
        await turn;
        metric.reset();
        // prom-client refuses to add anything that is not finite.
        for (const [labels, value] of read()) {
          if (Number.isFinite(value)) metric.inc(labels, value);
          else if (value === Number.POSITIVE_INFINITY && metric instanceof Gauge) metric.set(labels, value);
        }
      }
      const settings = { name: `fixwatch_${name}`, help, labelNames, registers: [registry], collect };
      const metric = create(settings);
    };
  }
  return {
    gauge: declaring((settings) => new Gauge(settings)),
    counter: declaring((settings) => new Counter(settings)),
  };
}
