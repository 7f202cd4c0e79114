// The shipped models on devices that they never saw: [PART...].
import { contribution } from './models/contribution.ts';
import { drawnAttacks } from './models/draws.ts';
import { injectedFlights } from './models/flights.ts';
import { cleanReceivers } from './models/receivers.ts';
import { servingCost } from './models/speed.ts';

const parts: Record<string, () => Promise<void>> = {
  clean: cleanReceivers,
  draws: () => drawnAttacks('held-out'),
  'tuning-draws': () => drawnAttacks('tuning'),
  flights: injectedFlights,
  contribution,
  speed: servingCost,
};

export async function run(args: string[]): Promise<void> {
  for (const [name, part] of Object.entries(parts)) {
    if (args.length > 0 && !args.includes(name)) continue;
    await part();
    console.log();
  }
}
