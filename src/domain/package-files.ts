import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type NamedType, schemaFiles } from './schema.ts';

// This module sits two folders deep in the source and one deep in the bundle.
const parent: string = dirname(dirname(fileURLToPath(import.meta.url)));
const root: string = existsSync(join(parent, 'package.json')) ? parent : dirname(parent);

/** The path of a file that ships in the package, such as a model or a topology. */
export function packageFile(...parts: string[]): string {
  return join(root, ...parts);
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version;
}

/** Every named type of `schemas/`, each after the types that it uses. */
export function readSchemas(): NamedType[] {
  return schemaFiles.flatMap((name) => JSON.parse(readFileSync(packageFile('schemas', `${name}.avsc`), 'utf8')));
}
