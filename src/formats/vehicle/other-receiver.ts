import { moved } from '../../domain/geodesy.ts';
import type { Epoch, Fix } from '../../domain/records.ts';

/** A velocity carries a fix no further than this. */
const mostAgeS = 1.5;

function isSame(one: Fix, other: Fix | null): boolean {
  return one.latitudeDeg === other?.latitudeDeg && one.longitudeDeg === other.longitudeDeg;
}

/** Gives the fixes of a vehicle's receiver that is not in use to the epochs of the one that is. */
export class OtherReceiver {
  #waiting: { fix: Fix; uptimeS: number }[] = [];
  #lastUsed: Fix | null = null;

  offer(uptimeS: number, { fix }: Epoch): void {
    if (fix !== null) this.#waiting = [{ fix, uptimeS }, ...this.#waiting.slice(0, 3)];
  }

  attach(uptimeS: number, epoch: Epoch): void {
    // A log may not say which of its receivers it has chosen, and repeat that one's fix.
    const other = this.#waiting.find(({ fix }) => !isSame(fix, epoch.fix) && !isSame(fix, this.#lastUsed));
    this.#waiting = [];
    this.#lastUsed = epoch.fix;
    if (other === undefined || Math.abs(uptimeS - other.uptimeS) > mostAgeS) return;
    const { fix } = other;
    const ageS = uptimeS - other.uptimeS;
    epoch.otherFix = Object.assign(fix, moved(fix, (fix.velNorthMps ?? 0) * ageS, (fix.velEastMps ?? 0) * ageS));
  }
}
