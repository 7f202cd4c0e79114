import { type JSX, render } from 'preact';
import { useState } from 'preact/hooks';
import type { Alert, Signal } from '../../domain/records.ts';
import { headlines } from '../../fusion/summary.ts';
import type { ReportedDevice, ReportedFile, ReportView } from '../views.ts';
import { counted, levelOf, toneOf, verdictOf } from '../wording.ts';
import { duration, type TimeAxis, timeOn, utcDate, utcTime } from './format.ts';
import { AlertCard, findingOf } from './parts/alert-card.tsx';
import { Checks } from './parts/checks.tsx';
import { TimePanel } from './parts/time.tsx';
import { DevicePlots } from './plots/device-plots.tsx';

/** More would make the page slow to open; the others unfold on a click. */
const maxUnfolded = 5;

function axisOf({ kind, start }: ReportedDevice): TimeAxis {
  if (start.gnssTimeMs !== null && (kind === 'receiver' || start.uptimeS === null))
    return { utc: true, offsetS: start.gnssTimeMs / 1000, label: 'UTC' };
  return { utc: false, offsetS: start.uptimeS ?? 0, label: start.uptimeS === null ? 'From the start' : 'Uptime' };
}

/** The first line of the most serious kind. */
function worstOf({ lines }: ReportedDevice): Alert | undefined {
  const rank = ({ severity, cause }: Alert): number =>
    2 * Number(severity === 'critical') + Number(cause !== 'jamming');
  return lines.filter((line) => toneOf(line) === 'alarm').sort((one, other) => rank(other) - rank(one))[0];
}

function Timeline({ device, axis }: { device: ReportedDevice; axis: TimeAxis }): JSX.Element {
  return (
    <section class="panel">
      <h3>Timeline</h3>
      <table class="timeline">
        <tbody>
          {device.lines.map((line) => (
            <tr key={`${line.id} ${line.revision}`} class={line.state === 'resolved' ? 'good' : toneOf(line)}>
              <td class="figure">{timeOn(axis, line.timeS)}</td>
              <td>
                <span class="pill">{levelOf(line)}</span>
              </td>
              <td>
                <b>{headlines[line.cause]}</b>
              </td>
              <td>{findingOf(line)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {device.unlistedLines > 0 && (
        <p class="note">And {counted(device.unlistedLines, 'more line')}; scan --json lists them all.</p>
      )}
    </section>
  );
}

function DeviceBody({ device }: { device: ReportedDevice }): JSX.Element {
  const axis = axisOf(device);
  const worst = worstOf(device);
  const end = device.lines.find((line) => line.id === worst?.id && line.state === 'resolved');
  const skies = Object.entries({
    [worst ? 'Sky before' : 'Sky']: device.usualSky,
    'Sky at the first alarm': device.alarmSky,
  }).flatMap(([title, sky]): [string, Signal[]][] =>
    sky ? [[`${title}, ${timeOn(axis, sky.timeS)}`, sky.signals]] : [],
  );
  return (
    <div class="stack">
      {worst && (
        <AlertCard
          alert={worst}
          when={`from ${timeOn(axis, worst.onsetS)} to ${end ? timeOn(axis, end.timeS) : 'the end of the file'}`}
        />
      )}
      {device.lines.length > 0 && <Timeline device={device} axis={axis} />}
      <DevicePlots history={device.history} axis={axis} skies={skies} />
      {device.timeBound && <TimePanel bound={`at the end, ${device.timeBound}`} clocks={device.clocks} />}
      <Checks checks={device.checks} whole />
    </div>
  );
}

function Device({
  device,
  unfolded,
  file,
}: {
  device: ReportedDevice;
  unfolded: boolean;
  file: ReportedFile;
}): JSX.Element {
  const [open, setOpen] = useState(unfolded);
  const worst = worstOf(device);
  const [tone, title] = file.problem === null ? ['good', 'no alarm'] : ['unknown', 'not judged'];
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)} class={worst ? 'alarm' : tone}>
      <summary>
        <bdi>{device.device}</bdi> <span class="cause">{worst ? headlines[worst.cause] : title}</span>
      </summary>
      {open && <DeviceBody device={device} />}
    </details>
  );
}

function FileSection({
  id,
  file,
  unfolded,
}: {
  id: string;
  file: ReportedFile;
  unfolded: ReportedDevice[];
}): JSX.Element {
  const startMs = file.devices[0]?.start.gnssTimeMs ?? null;
  const facts = [
    file.format,
    `${counted(file.epochs, 'epoch')} over ${duration(file.durationS)}`,
    startMs !== null && `starts at ${utcDate(startMs)} ${utcTime(startMs)} UTC by the receiver's own claim`,
  ];
  const devices =
    file.epochs === 0 ? [] : file.devices.toSorted((one, other) => Number(!worstOf(one)) - Number(!worstOf(other)));
  return (
    <section class="stack file" id={id}>
      <header>
        <h2>{file.file}</h2>
        <p class="faint">{facts.filter(Boolean).join(' · ')}</p>
      </header>
      {file.problem !== null && <p class="banner warning">Could not be judged: {file.problem}</p>}
      {devices.length === 1 && unfolded.includes(devices[0]) ? (
        <DeviceBody device={devices[0]} />
      ) : (
        devices.map((device) => (
          <Device key={device.device} file={file} device={device} unfolded={unfolded.includes(device)} />
        ))
      )}
      {file.unlistedDevices > 0 && (
        <p class="note">{counted(file.unlistedDevices, 'more device')} not shown; scan --json lists every alert.</p>
      )}
      {file.notes.map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
    </section>
  );
}

function Contents({ files }: { files: ReportedFile[] }): JSX.Element {
  return (
    <nav class="panel contents">
      <table>
        <tbody>
          {files.map((file, index) => {
            const { tone, text } = verdictOf([file]);
            return (
              <tr key={file.file} class={tone}>
                <td>
                  <a href={`#file-${index}`}>{file.file}</a>
                </td>
                <td class="cause">{text}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </nav>
  );
}

function Report({ version, files }: ReportView): JSX.Element {
  const { tone, text } = verdictOf(files);
  const devices = files.flatMap((file) => file.devices);
  const unfolded = devices.length === 1 ? devices : devices.filter(worstOf).slice(0, maxUnfolded);
  return (
    <>
      <header class={`verdict ${tone}`}>
        <p class="faint">GNSS integrity report · fixwatch {version}</p>
        <h1>{text}</h1>
      </header>
      {files.length > 1 && <Contents files={files} />}
      {files.map((file, index) => (
        <FileSection key={file.file} id={`file-${index}`} file={file} unfolded={unfolded} />
      ))}
    </>
  );
}

const root = document.getElementById('report') as HTMLElement;
root.replaceChildren();
render(<Report {...JSON.parse(document.getElementById('data')?.textContent as string)} />, root);
