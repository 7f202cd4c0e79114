import type { Broadcasts } from '../broadcast/broadcasts.ts';
import type { Fields } from '../fields.ts';
import * as ubx from './messages.ts';
import { codeOf, satelliteOf, satelliteOfSvid } from './satellites.ts';

const inavCodes = ['1C', '1B', '7I'];

export function rxmSfrbx(payload: Fields, broadcasts: Broadcasts): void {
  const { gnssId, svId, sigId, dwrd } = ubx.rxmSfrbx(payload);
  const satellite = satelliteOf(gnssId, svId);
  if (satellite === undefined) return;
  if (satellite[0] === 'E' && inavCodes.includes(codeOf(gnssId, sigId) ?? ''))
    broadcasts.inavPage(satellite, dwrd, 128);
  // Early firmware sends L2C messages under signal id 0 too. They have their preamble in the top byte.
  else if ((satellite[0] === 'G' || satellite[0] === 'J') && sigId === 0 && dwrd[0] >>> 24 !== 0x8b)
    broadcasts.lnavSubframe(satellite, dwrd, 6);
}

export function rxmSfrb(payload: Fields, broadcasts: Broadcasts): void {
  const { svid, dwrd } = ubx.rxmSfrb(payload);
  const satellite = satelliteOfSvid[svid];
  if (satellite?.[0] === 'G') broadcasts.lnavSubframe(satellite, dwrd, 0);
}
