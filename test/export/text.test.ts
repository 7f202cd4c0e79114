import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { csvOf } from '../../src/export/text.ts';

it('a name comes back from CSV, and no part of it begins a formula, whatever the separator', () => {
  const name = fc.string({ unit: fc.constantFrom(...'=+-@;, \t\r\n"aé1'), maxLength: 8 });
  fc.assert(
    fc.property(name, (text) => {
      const [row] = parse(csvOf(['name', 'size'], [{ name: text, size: -1.5 }]), { columns: true });
      expect({ ...row, name: row.name.replaceAll("'", '') }).toEqual({ name: text, size: '-1.5' });
      for (const part of row.name.split(/[;\t\r\n]/)) expect(part).not.toMatch(/^[ "]*[=+\-@]/);
    }),
    { seed: 1, numRuns: 500 },
  );
});
