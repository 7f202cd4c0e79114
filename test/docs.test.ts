import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { referenceFile, referencePage } from '../scripts/reference.ts';
import { packageFile } from '../src/domain/package-files.ts';

it('the reference page is current (npm run reference)', () => {
  expect(readFileSync(referenceFile, 'utf8')).toBe(referencePage());
});

it('links between the pages lead somewhere', () => {
  const docs = readdirSync(packageFile('docs'), { recursive: true }).map((file) => join('docs', file));
  const pages = [...readdirSync(packageFile()), ...docs].filter((file) => file.endsWith('.md'));
  const broken = pages.flatMap((page) =>
    [...readFileSync(packageFile(page), 'utf8').matchAll(/\]\((?!https?:|#)([^)#]+)/g)]
      .filter(([, target]) => !existsSync(packageFile(dirname(page), target)))
      .map(([, target]) => `${page}: ${target}`),
  );
  expect(broken).toEqual([]);
});
