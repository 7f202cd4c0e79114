import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { instantOf, spellInstant } from '../domain/event-time.ts';
import { packageFile } from '../domain/package-files.ts';
import { escaped } from '../export/text.ts';
import type { ReportView } from './views.ts';
import { verdictOf } from './wording.ts';

const allowed = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/** One HTML file that loads nothing. Ticket systems may strip its script, so the verdict is also there as text. */
export function reportPage(view: ReportView): string {
  const script = readFileSync(packageFile('dist/console/report.js'), 'utf8');
  const style = readFileSync(packageFile('dist/console/console.css'), 'utf8');
  const verdict = verdictOf(view.files).text;
  const facts = view.files.flatMap((file) => [
    `${file.file}: ${file.problem === null ? verdictOf([file]).text : `could not be judged: ${file.problem}`}`,
    ...file.devices.flatMap(({ lines }) => lines.map((line) => `${spellInstant(instantOf(line))}: ${line.summary}`)),
  ]);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="content-security-policy" content="default-src 'none'; script-src ${allowed(script)}; style-src ${allowed(style)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>fixwatch: ${escaped(verdict)}</title>
<style>${style}</style>
<main id="report" class="page"><h1>${escaped(verdict)}</h1>${facts.map((fact) => `<p>${escaped(fact)}</p>`).join('')}</main>
<script type="application/json" id="data">${JSON.stringify(view).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</html>
`;
}
