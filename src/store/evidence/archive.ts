import { createHash } from 'node:crypto';
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statfsSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { alertJson, isAlarm } from '../../domain/alerts.ts';
import { problemOf } from '../../domain/errors.ts';
import type { Alert } from '../../domain/records.ts';
import { type AlertLineJson, indexEnding, type KeptAlarm, keptAlarms, leadInS } from './kept.ts';

interface Recent {
  name: string;
  startS: number;
  /** Of an alert that is no alarm yet. */
  lines: AlertLineJson[];
}

/** A running number, the device's key and the start. */
const stretchName = /^(\d{12})-(\w{16})-(\d+)$/;
const blockBytes = 4096;
/** Saved state needs the disk more. */
const reserveBytes = 64 * 2 ** 20;

const keyOf = (name: string): string => createHash('sha256').update(name).digest('hex').slice(0, 16);
const onDisk = (bytes: number): number => Math.ceil(bytes / blockBytes) * blockBytes;
const indexOf = ({ id }: KeptAlarm): string => keyOf(id) + indexEnding;

/**
 * The evidence folder as its one writer sees it: each device's last minutes, and those of each alarm, within a bound.
 * Nothing here throws once it is open, since monitoring must go on.
 */
export class Archive {
  readonly #folder: string;
  readonly #maxBytes: number;
  readonly #warn: (message: string) => void;
  /** Bytes by file. */
  readonly #sizes = new Map<string, number>();
  /** By the device's key, oldest first. */
  readonly #recent = new Map<string, Recent[]>();
  /** By id, oldest first. */
  readonly #alarms = new Map<string, KeptAlarm>();
  /** How many alarms need each stretch. */
  readonly #needed = new Map<string, number>();
  /** By device: the stretch that is being written, and the alarm that has not ended. */
  readonly #current = new Map<string, Recent>();
  readonly #open = new Map<string, KeptAlarm>();
  readonly #told = new Set<string>();
  #bytes = 0;
  #number = 0;

  constructor(folder: string, maxBytes: number, warn: (message: string) => void) {
    this.#folder = folder;
    this.#maxBytes = maxBytes;
    this.#warn = warn;
    this.#attempt(() => this.#load());
  }

  /** The last revision of an alarm that is kept, or -1. */
  revisionOf(id: string): number {
    return this.#alarms.get(id)?.lines.at(-1)?.revision ?? -1;
  }

  /** Goes on with an alarm from before a restart. */
  resume(id: string): void {
    const alarm = this.#alarms.get(id);
    if (alarm) this.#open.set(alarm.device, alarm);
  }

  /** Opens the device's next stretch. `header` is told which one it follows without a break. */
  begin(device: string, startS: number, header: (previous: string | null) => Buffer): void {
    const previous = this.#current.get(device)?.name ?? null;
    this.#current.delete(device);
    this.#attempt(() => {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      const { bavail, bsize } = statfsSync(this.#folder);
      if (bavail * bsize < reserveBytes) throw new Error('the disk is nearly full');
      const key = keyOf(device);
      const name = `${String(++this.#number).padStart(12, '0')}-${key}-${Math.floor(startS)}`;
      const stretch = { name, startS: Math.floor(startS), lines: [] };
      this.#addRecent(key, stretch);
      this.#write(name, header(previous));
      this.#current.set(device, stretch);
      const open = this.#open.get(device);
      if (open) this.#extend(open, [name], false);
    });
  }

  append(device: string, block: Buffer): void {
    const stretch = this.#current.get(device);
    // After a failed write the stretch ends, and the next one starts from its snapshot.
    if (stretch && !this.#attempt(() => this.#write(stretch.name, block))) this.#current.delete(device);
  }

  /** The present stretch lacks a record, and so ends here. */
  interrupt(device: string, reason: string): void {
    this.#current.delete(device);
    this.#warnOnce(`some input is not kept: ${reason}`);
  }

  /** Takes a line whose input has been appended. */
  note(line: Alert): void {
    const [device] = line.devices;
    const stretch = this.#current.get(device);
    const known = this.#alarms.get(line.id);
    this.#open.delete(device);
    if (known && line.state === 'firing') this.#open.set(device, known);
    if (stretch === undefined || line.revision <= this.revisionOf(line.id)) return;
    const told = alertJson(line) as AlertLineJson;
    if (!known && !isAlarm(line)) {
      stretch.lines.push(told);
      return;
    }
    const recent = this.#recent.get(keyOf(device)) as Recent[];
    const earlier = recent.flatMap(({ lines }) => lines).filter(({ id }) => id === line.id);
    const alarm = known ?? { id: line.id, device, lines: earlier, stretches: [], vital: [] };
    alarm.lines.push(told);
    this.#alarms.set(alarm.id, alarm);
    if (line.state === 'firing') this.#open.set(device, alarm);
    this.#attempt(() =>
      this.#extend(
        alarm,
        (known ? [stretch] : recent).map(({ name }) => name),
        true,
      ),
    );
  }

  /** Drops the device's last minutes. Its alarms stay. */
  forget(device: string): void {
    this.#open.delete(device);
    this.#attempt(() => this.#dropRecent(keyOf(device), Number.POSITIVE_INFINITY));
  }

  #load(): void {
    for (const alarm of keptAlarms(this.#folder)) {
      this.#alarms.set(alarm.id, alarm);
      for (const name of alarm.stretches) this.#needed.set(name, (this.#needed.get(name) ?? 0) + 1);
    }
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(this.#folder).sort()) {
      this.#resize(name, statSync(join(this.#folder, name)).size);
      const [, number, key, startS] = stretchName.exec(name) ?? [];
      if (number === undefined) continue;
      this.#number = Number(number);
      this.#addRecent(key, { name, startS: Number(startS), lines: [] });
    }
  }

  #attempt(work: () => void): boolean {
    try {
      work();
      while (this.#bytes > this.#maxBytes && this.#makeRoom());
      return true;
    } catch (error) {
      this.#warnOnce(`some input is not kept: ${problemOf(error)}`);
      return false;
    }
  }

  #warnOnce(message: string): void {
    if (this.#told.has(message) || this.#told.size > 20) return;
    this.#told.add(message);
    this.#warn(message);
  }

  #resize(name: string, bytes: number): void {
    this.#bytes += onDisk(bytes) - onDisk(this.#sizes.get(name) ?? 0);
    if (bytes > 0) this.#sizes.set(name, bytes);
    else this.#sizes.delete(name);
  }

  #write(name: string, block: Buffer): void {
    this.#resize(name, (this.#sizes.get(name) ?? 0) + block.length);
    appendFileSync(join(this.#folder, name), block, { mode: 0o600 });
  }

  #remove(name: string): void {
    rmSync(join(this.#folder, name), { force: true });
    this.#resize(name, 0);
  }

  #isRecent(name: string): boolean {
    return this.#recent.get(name.split('-')[1])?.some((stretch) => stretch.name === name) ?? false;
  }

  #addRecent(key: string, stretch: Recent): void {
    const recent = [...(this.#recent.get(key) ?? []), stretch];
    this.#recent.set(key, recent);
    // A device whose state was lost starts a new timeline.
    const anew = recent.findLastIndex(({ startS }) => startS > stretch.startS) + 1;
    this.#dropRecent(
      key,
      Math.max(
        anew,
        recent.findLastIndex(({ startS }) => startS <= stretch.startS - leadInS),
      ),
    );
  }

  #dropRecent(key: string, count: number): void {
    const recent = this.#recent.get(key) ?? [];
    const dropped = recent.splice(0, count);
    if (recent.length === 0) {
      this.#recent.delete(key);
      for (const [device, stretch] of this.#current) if (dropped.includes(stretch)) this.#current.delete(device);
    }
    for (const { name } of dropped) if (!this.#needed.has(name)) this.#remove(name);
  }

  #extend(alarm: KeptAlarm, names: string[], vital: boolean): void {
    for (const name of names) {
      if (vital && !alarm.vital.includes(name)) alarm.vital.push(name);
      if (alarm.stretches.includes(name)) continue;
      alarm.stretches.push(name);
      this.#needed.set(name, (this.#needed.get(name) ?? 0) + 1);
    }
    const path = join(this.#folder, indexOf(alarm));
    const text = Buffer.from(JSON.stringify(alarm));
    writeFileSync(`${path}.new`, text, { mode: 0o600 });
    renameSync(`${path}.new`, path);
    this.#resize(indexOf(alarm), text.length);
  }

  #release(name: string): void {
    const left = (this.#needed.get(name) as number) - 1;
    if (left > 0) this.#needed.set(name, left);
    else this.#needed.delete(name);
    if (left <= 0 && !this.#isRecent(name)) this.#remove(name);
  }

  /** The devices' last minutes may take half the room. Then goes the middle of long alarms, and then whole alarms. */
  #makeRoom(): boolean {
    let recentBytes = 0;
    let oldest: [key: string, name: string] | null = null;
    for (const [key, recent] of this.#recent) {
      for (const { name } of recent) if (!this.#needed.has(name)) recentBytes += onDisk(this.#sizes.get(name) ?? 0);
      if (oldest === null || recent[0].name < oldest[1]) oldest = [key, recent[0].name];
    }
    if (recentBytes <= this.#maxBytes / 2 && (this.#dropMiddle() || this.#dropAlarm())) return true;
    if (oldest === null) return false;
    this.#warnOnce('the last five minutes of all devices do not fit; raise fleet.evidenceMb');
    this.#dropRecent(oldest[0], 1);
    return true;
  }

  #dropMiddle(): boolean {
    for (const alarm of this.#alarms.values()) {
      const place = alarm.stretches.findIndex((name) => !alarm.vital.includes(name) && !this.#isRecent(name));
      if (place < 0) continue;
      this.#release(alarm.stretches.splice(place, 1)[0]);
      this.#extend(alarm, [], false);
      return true;
    }
    return false;
  }

  #dropAlarm(): boolean {
    const alarms = [...this.#alarms.values()];
    const alarm = alarms.find((each) => this.#open.get(each.device) !== each) ?? alarms[0];
    if (alarm === undefined) return false;
    this.#warn(`fleet.evidenceMb is reached, so that of the alert ${alarm.id} is deleted`);
    this.#alarms.delete(alarm.id);
    if (this.#open.get(alarm.device) === alarm) this.#open.delete(alarm.device);
    this.#remove(indexOf(alarm));
    for (const name of alarm.stretches) this.#release(name);
    return true;
  }
}
