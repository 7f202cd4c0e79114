import { type JSX, render } from 'preact';
import { useState } from 'preact/hooks';
import { spellSpan } from '../../detectors/wording.ts';
import { calendarOf, spellInstant } from '../../domain/event-time.ts';
import { headlines } from '../../fusion/summary.ts';
import type { ReportedDevice, ReportedFile, ReportView } from '../views.ts';
import { counted, hasNotableGaps, levelOf, type Tone, toneOf, verdictOf } from '../wording.ts';
import { coordinates, utcInstant } from './format.ts';
import { AlertCard } from './parts/alert-card.tsx';
import { Checks } from './parts/checks.tsx';
import { Timeline } from './parts/timeline.tsx';
import { WanderPanel } from './parts/wander.tsx';
import { DevicePlots } from './plots/device-plots.tsx';

/** Beside all critical ones. More would make the page slow to open; the others unfold on a click, and on paper. */
const maxUnfolded = 5;

/** Whether a device is shown without a click. */
type Unfolds = (device: ReportedDevice) => boolean;

function conditionOf(device: ReportedDevice, { problem, partlyRead }: ReportedFile): [Tone, string] {
  const worst = device.cases[0]?.worst;
  if (worst) return [toneOf(worst), `${headlines[worst.cause]}, ${levelOf(worst)}`];
  if (problem !== null) return ['unknown', 'not judged'];
  if (partlyRead) return ['unknown', 'no alarm in what was read'];
  return hasNotableGaps(device)
    ? ['unknown', `no alarm, ${spellSpan(device.uncheckedS)} not checked`]
    : ['good', 'no alarm'];
}

function DeviceBody({ device }: { device: ReportedDevice }): JSX.Element {
  const { cases, lines, unlistedLines, clocks, checks } = device;
  return (
    <div class="stack">
      {cases.map((shown) => (
        <AlertCard key={shown.latest.id} shown={shown} />
      ))}
      {lines.length > 0 && <Timeline lines={lines} unlisted={unlistedLines} />}
      <DevicePlots plotted={device} />
      {clocks.length > 0 && <WanderPanel clocks={clocks} />}
      <Checks checks={checks} whole />
    </div>
  );
}

function Device({
  device,
  file,
  unfolded,
}: {
  device: ReportedDevice;
  file: ReportedFile;
  unfolded: boolean;
}): JSX.Element {
  const [chosen, setChosen] = useState<boolean | null>(null);
  const open = printing || (chosen ?? unfolded);
  const [tone, title] = conditionOf(device, file);
  return (
    <details open={open} onToggle={({ currentTarget }) => currentTarget.open !== open && setChosen(currentTarget.open)}>
      <summary>
        <bdi>{device.device}</bdi> <span class={`cause ${tone}`}>{title}</span>
      </summary>
      {open && <DeviceBody device={device} />}
    </details>
  );
}

const startOf = ({ devices }: ReportedFile): number | null =>
  devices.find(({ startMs }) => startMs !== null)?.startMs ?? null;

function placeOf({ devices }: ReportedFile): string | null {
  const { site, at } = devices.find((device) => device.site ?? device.at) ?? {};
  return site ?? (at ? coordinates(...at) : null);
}

function FileSection({ id, file, unfolds }: { id: string; file: ReportedFile; unfolds: Unfolds }): JSX.Element {
  const startMs = startOf(file);
  const clock = file.devices[0]?.axis.clock === 'arrival' ? 'arrival' : 'recorded';
  const facts = [
    file.format,
    `${counted(file.epochs, 'epoch')} over ${spellSpan(file.durationS)}`,
    startMs !== null && `starts at ${spellInstant({ clock, atS: startMs / 1000 })}`,
    placeOf(file),
  ];
  const devices = file.epochs === 0 ? [] : file.devices;
  return (
    <section class="stack file" id={id}>
      <header>
        <h2>{file.file}</h2>
        <p class="faint">{facts.filter(Boolean).join(' · ')}</p>
      </header>
      {file.problem !== null && <p class="banner warning">Could not be judged: {file.problem}</p>}
      {file.problem === null && file.partlyRead && (
        <p class="banner unknown">Partly read: the file is damaged or breaks off, and the rest was not checked.</p>
      )}
      {file.notes.map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
      {devices.length === 1 && unfolds(devices[0]) ? (
        <DeviceBody device={devices[0]} />
      ) : (
        devices.map((device) => <Device key={device.device} file={file} device={device} unfolded={unfolds(device)} />)
      )}
      {file.unlistedDevices > 0 && (
        <p class="note">{counted(file.unlistedDevices, 'more device')} not shown; scan --json lists every alert.</p>
      )}
    </section>
  );
}

function Contents({ files }: { files: ReportedFile[] }): JSX.Element {
  return (
    <nav class="panel long contents">
      <table class="stacked">
        <thead>
          <tr>
            {['File', 'Verdict', 'Start, UTC', 'Length', 'Place'].map((heading) => (
              <th key={heading}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {files.map((file, index) => {
            const { tone, text } = verdictOf([file]);
            const startMs = startOf(file);
            return (
              <tr key={index} class={tone}>
                <td class="wide file-name">
                  <a href={`#file-${index}`}>{file.file}</a>
                </td>
                <td class="wide cause">{text}</td>
                <td class="whole">
                  {startMs === null ? 'no date' : calendarOf(utcInstant(startMs))?.join(' ').slice(0, -3)}
                </td>
                <td class="whole">{spellSpan(file.durationS)}</td>
                <td class="place">{placeOf(file) ?? 'no place'}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </nav>
  );
}

function Report({ version, files: given }: ReportView): JSX.Element {
  const { tone, text } = verdictOf(given);
  const troubles = new Map(given.map((file) => [file, verdictOf([file]).trouble]));
  const files = given.toSorted((one, other) => (troubles.get(other) ?? 0) - (troubles.get(one) ?? 0));
  const devices = files.flatMap((file) => file.devices);
  const alarmed = devices.filter(({ cases }) => cases[0] && toneOf(cases[0].worst) === 'alarm').slice(0, maxUnfolded);
  const unfolds: Unfolds = (device) =>
    devices.length === 1 || alarmed.includes(device) || device.cases[0]?.worst.severity === 'critical';
  return (
    <>
      <header class={`verdict ${tone}`}>
        <p class="faint">GNSS integrity report · fixwatch {version}</p>
        <h1>{text.split(/(?<=\.) /).flatMap((sentence) => [<span key={sentence}>{sentence}</span>, ' '])}</h1>
      </header>
      {files.length > 1 && <Contents files={files} />}
      {files.map((file, index) => (
        <FileSection key={index} id={`file-${index}`} file={file} unfolds={unfolds} />
      ))}
      {devices.some(({ axis }) => axis.clock === 'recorded') && (
        <p class="note file">
          "UTC (recorded)" is the receiver's own time. Where that is forged, the last good one is counted on.
        </p>
      )}
    </>
  );
}

const root = document.getElementById('report') as HTMLElement;
const view: ReportView = JSON.parse(document.getElementById('data')?.textContent as string);
let printing = false;

function show(onPaper: boolean): void {
  printing = onPaper;
  render(<Report {...view} />, root);
}

root.replaceChildren();
show(false);
addEventListener('beforeprint', () => show(true));
addEventListener('afterprint', () => show(false));
