import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../src/domain/random.ts';

/** Eight runs, every other one attacked. `power` and `spread` show the attack faintly; `clock` only tells the runs apart. */
export function tableRows({ seed = 1, strength = 2.2, perRun = 40 } = {}) {
  const random = new Random(seed);
  const runs = random.shuffle([0, 1, 2, 3, 4, 5, 6, 7]);
  return runs.flatMap((run, place) =>
    Array.from({ length: perRun }, (_, second) => ({
      clock: 1000 * run + second,
      power: random.normal(strength * (run % 2)).toFixed(4),
      spread: random.normal(-strength * (run % 2)).toFixed(4),
      run: `run ${place}`,
      label: run % 2,
    })),
  );
}

export function writeTable(folder, name, rows) {
  const path = join(folder, name);
  writeFileSync(
    path,
    `${[Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => cells.join(',')).join('\n')}\n`,
  );
  return path;
}
