// The period report as one HTML file without a script, so that it can be mailed, filed and printed.
import { createHash } from 'node:crypto';
import { spellDuration, spellLength } from '../detectors/wording.ts';
import { formatTime, isDated } from '../domain/time.ts';
import { causeName } from '../domain/votes.ts';
import { colours } from '../export/features.ts';
import { escaped } from '../export/text.ts';
import { aspects } from '../sinks/fleet.ts';
import { type Percentages, type PeriodReport, type ReportedNote, type Standing, shareNames } from './report.ts';
import type { PastAlert } from './views.ts';

const style = `
body { font: 14px/1.45 system-ui, sans-serif; color: #1b1f24; background: #fff; max-width: 80rem; margin: 2rem auto; padding: 0 1rem }
h1 { margin-bottom: 0.2rem } h2 { margin: 2rem 0 0.4rem; font-size: 1.15rem }
section { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; padding: 0.3rem 0.6rem; border-bottom: 1px solid #d8dee4 }
td { overflow-wrap: break-word; min-width: 6rem; max-width: 32rem } th, small { color: #57606a } tr { break-inside: avoid }
time, .shares { white-space: nowrap } svg { display: block; width: 100%; height: 5px }
.critical { color: #b3172c; font-weight: 600 }
@page { size: landscape } @media print { body { font-size: 9pt; margin: 0 } }`;

export const reportPolicy = `default-src 'none'; style-src 'sha256-${createHash('sha256').update(style).digest('base64')}'`;

const legend = `Trust is what fixwatch answered at the time. Untrusted includes suspect and maintenance. Unchecked is the rest of
the period: no check could judge, the device was silent, or fixwatch did not run. A time error is known only where a check
or a second clock measures it.`;
const incidentHeader = ['onset', 'end', 'devices', 'site', 'cause', 'worst error', 'what was seen'];

const barColours = { trusted: colours.green, untrusted: colours.red, unchecked: '#c9ced4' };

/** Only all of the time is 100, and only none of it is 0. */
function spellPercent(percent: number): string {
  if (percent === 0 || percent === 100) return String(percent);
  if (percent < 0.001) return '<0.001';
  return percent > 99.999 ? '>99.999' : percent.toFixed(3);
}

export const spellPercentages = (percent: Percentages): string =>
  shareNames.map((share) => spellPercent(percent[share])).join(' / ');

const spellTime = (utcMs: number | null): string => formatTime(utcMs)?.slice(0, 19).replace('T', ' ') ?? '';
const timeCell = (utcMs: number | null): string => (isDated(utcMs) ? `<time>${spellTime(utcMs)}</time>` : 'no date');
const text = (value: string | null): string => escaped(value ?? '');

function sharesCell(percent: Percentages): string {
  let start = 0;
  const bars = shareNames.map((share) => {
    start += percent[share];
    return `<rect x="${(start - percent[share]).toFixed(2)}" width="${percent[share].toFixed(2)}" height="1" fill="${barColours[share]}"/>`;
  });
  const figures = escaped(spellPercentages(percent));
  return `<span class="shares">${figures}</span><svg viewBox="0 0 100 1" preserveAspectRatio="none" aria-hidden="true">${bars.join('')}</svg>`;
}

/** The cells are HTML. */
function section(title: string, header: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  const body = rows.map((row) => `<tr>${row.map((cell) => `<td>${cell}</td>`).join('')}</tr>\n`).join('');
  return `<h2>${title}</h2><section><table><thead><tr>${header.map((name) => `<th>${name}</th>`).join('')}</tr></thead>\n<tbody>${body}</tbody></table></section>\n`;
}

function standingsSection(
  title: string,
  names: string[],
  rows: Standing[],
  namesOf: (row: Standing) => string[],
): string {
  const shares = aspects.map((aspect) => `${aspect}, %<br><small>${shareNames.join(' / ')}</small>`);
  return section(
    title,
    [...names, ...shares, 'worst time error', 'incidents'],
    rows.map((row) => [
      ...namesOf(row),
      ...aspects.map((aspect) => sharesCell(row.percent[aspect])),
      row.worstTimeErrorS === null ? 'not measured' : spellDuration(row.worstTimeErrorS),
      String(row.incidents),
    ]),
  );
}

function incidentRow(incident: PastAlert): string[] {
  const { worst, latest, onsetAtMs, endAtMs } = incident;
  const { peakTimeErrorS, peakPositionErrorM } = latest;
  const errors = [
    peakTimeErrorS && spellDuration(peakTimeErrorS),
    peakPositionErrorM && spellLength(peakPositionErrorM),
  ];
  return [
    timeCell(onsetAtMs),
    endAtMs === null ? 'still open' : timeCell(endAtMs),
    text(latest.devices.join(', ')),
    text(latest.site ?? latest.sites.join(', ')),
    `<span class="${worst.severity}">${causeName(worst.cause)}, ${worst.severity}</span>`,
    errors.filter(Boolean).join(', '),
    `${text(worst.summary)} <small>${text(latest.id)}</small>`,
  ];
}

function noteRow({ record, line, fromMs, toMs, cause, by, reason }: ReportedNote): string[] {
  const until = toMs === null ? 'still open' : `until ${timeCell(toMs)}`;
  const what = record === 'maintenance' ? `maintenance, ${until}` : `accepted ${cause ?? 'its present state'}`;
  return [
    timeCell(fromMs),
    text(line.devices[0]),
    `${what} <small>${text(line.id)}</small>`,
    text(by ?? 'not recorded'),
    text(reason),
  ];
}

export function reportPage({ query, fromMs, toMs, standings, incidents, notes }: PeriodReport): string {
  const { site, device, cause, bbox } = query;
  const scope = [site && `site ${site}`, device && `device ${device}`, bbox && `area ${bbox.join(', ')}`].filter(
    Boolean,
  );
  const title = `GNSS integrity of ${scope.join(', ') || 'the fleet'}`;
  const period = fromMs === null || toMs === null ? '' : `From ${spellTime(fromMs)} to ${spellTime(toMs)} UTC. `;
  const of = (record: Standing['record']): Standing[] => standings.filter((row) => row.record === record);
  const count = `${incidents.length} incident${incidents.length === 1 ? '' : 's'}${cause ? ` of ${causeName(cause)}` : ''}.`;
  const parts = [
    `<p>${period}${standings.length === 0 ? '<strong>The history holds no checks of this period.</strong> ' : ''}${count}</p>\n`,
    standingsSection('In all', ['devices'], of('fleet'), (row) => [String(row.devices)]),
    `<p><small>${legend}</small></p>\n`,
    standingsSection('Sites', ['site', 'devices'], of('site'), (row) => [text(row.site), String(row.devices)]),
    standingsSection('Devices', ['device', 'site'], of('device'), (row) => [text(row.device), text(row.site)]),
    section('Accepted and planned', ['at', 'device', 'what', 'by', 'reason'], notes.map(noteRow)),
    section('Incidents', incidentHeader, incidents.map(incidentRow)),
  ];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="content-security-policy" content="${reportPolicy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${text(title)}</title>
<style>${style}</style>
<h1>${text(title)}</h1>
${parts.join('')}</html>
`;
}
