import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { FixwatchError } from '../domain/errors.ts';
import { isAttack } from '../domain/votes.ts';
import type { Label } from '../simulation/drawn-injectors.ts';
import { writing } from './output-file.ts';

const extension = /\.(json|ya?ml)$/i;
const opening = '[\n  {\n    "labels": "fixwatch inject",\n';

/** A list that someone wrote by hand is never replaced. */
export function checkLabelsFile(path: string): void {
  if (!extension.test(path))
    throw new FixwatchError('bad-argument', `--labels takes a name that ends in .json or .yaml, and not ${path}`);
  const text = existsSync(path) ? writing('the labels', path, () => readFileSync(path, 'utf8')) : '';
  if (text !== '' && !text.startsWith(opening))
    throw new FixwatchError('bad-argument', `${path} exists, and inject did not write it; choose another name`);
}

/** A list for `evaluate` of one recording, which has the list's name and ends in .jsonl. It takes one label per device. */
export function writeLabelsFile(path: string, labels: Label[], fixed: boolean): void {
  const [{ cause, fromS }] = labels;
  const toS = Math.max(fromS, ...labels.map((label) => label.toS));
  const entry = {
    labels: 'fixwatch inject',
    file: basename(path).replace(extension, '.jsonl'),
    motion: fixed ? 'static' : undefined,
    attacks: cause !== null && isAttack(cause) ? [{ cause, clock: 'elapsedS', from: fromS, to: toS }] : [],
    injected: labels.map(({ injected }) => injected),
  };
  writing('the labels', path, () => writeFileSync(path, `${JSON.stringify([entry], null, 2)}\n`));
}
