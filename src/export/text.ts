// Names and notes come from users and from the data, and stay text in whatever opens an export.
import { unicodeEscape } from '../domain/names.ts';

export type Value = string | number | null;

/** For XML and HTML, in an element or an attribute. XML 1.0 has no form at all for most controls. */
export function escaped(text: string): string {
  // Nearly all is plain, and this test is several times faster.
  if (!/[^\w .:-]/.test(text)) return text;
  return text
    .replace(/(?![\t\n])[\p{Cc}\p{Cs}\p{Bidi_Control}\ufffe\uffff]/gu, unicodeEscape)
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function csvField(value: Value): string {
  if (typeof value !== 'string') return String(value ?? '');
  // A spreadsheet runs what begins like a formula, quoted or not. Where it splits at semicolons, so may any part.
  const text = value.replace(/(?<=^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g, "'").replaceAll('\0', unicodeEscape);
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** RFC 4180. A row may leave columns out. */
export function csvOf<Column extends string>(
  columns: readonly Column[],
  rows: Partial<Record<Column, Value>>[],
): string {
  const lines = rows.map((row) => columns.map((column) => csvField(row[column] ?? null)).join());
  return [columns.join(), ...lines, ''].join('\r\n');
}

export const rounded = (value: number | null, digits: number): number | null => value && Number(value.toFixed(digits));
