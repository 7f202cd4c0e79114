// Derives the TypeScript types and their constructors from the Avro schemas, so that a record is defined once.
import { writeFileSync } from 'node:fs';
import { packageFile, readSchemas } from '../src/domain/package-files.ts';
import type { Field, FieldType, NamedType } from '../src/domain/schema.ts';

const primitives: Record<string, string> = { double: 'number', int: 'number', long: 'number', bytes: 'Buffer' };

function typeOf(type: FieldType): string {
  if (typeof type === 'string') return primitives[type] ?? type;
  if (Array.isArray(type)) return type.map(typeOf).reverse().join(' | ');
  return type.type === 'array' ? `${typeOf(type.items)}[]` : `Record<string, ${typeOf(type.values)}>`;
}

function comment(doc: string | undefined, indent: string): string {
  return doc ? `${indent}/** ${doc} */\n` : '';
}

function initializer(field: Field): string {
  const fallback = 'default' in field ? ` ?? ${JSON.stringify(field.default)}` : '';
  return `    ${field.name}: given.${field.name}${fallback},\n`;
}

function declare(named: NamedType): string {
  const { name } = named;
  if (named.type === 'enum') {
    return `${comment(named.doc, '')}export type ${name} = ${named.symbols.map((symbol) => `'${symbol}'`).join(' | ')};\n`;
  }
  const members = named.fields.map((field) => `${comment(field.doc, '  ')}  ${field.name}: ${typeOf(field.type)};\n`);
  const required = named.fields.filter((field) => !('default' in field)).map((field) => `'${field.name}'`);
  const given = `Pick<${name}, ${required.join(' | ') || 'never'}> & Partial<${name}>`;
  return `${comment(named.doc, '')}export interface ${name} {\n${members.join('')}}

/** Fills in the defaults. */
export function new${name}(given: ${given}${required.length ? '' : ' = {}'}): ${name} {
  return {\n${named.fields.map(initializer).join('')}  };\n}\n`;
}

export function generateRecords(): void {
  const header = '// Generated from schemas/ by `npm run build`.\n\n';
  const types = readSchemas();
  const entries = types.filter(({ type }) => type === 'record').map(({ name }) => `  ${name}: new${name},\n`);
  const table = `export const constructors: Record<string, (given: never) => object> = {\n${entries.join('')}};\n`;
  writeFileSync(packageFile('src/domain/records.ts'), header + [...types.map(declare), table].join('\n'));
}
