import type { DeviceKind } from '../../domain/records.ts';
import type { ReadNotes } from '../../sources/recording.ts';
import type { Content, FeedSummary } from './feed-summary.ts';

/** How to tell a protocol: by the name of a format or of a message. The first that fits gives the advice. */
const protocols = {
  ubx: /^(NAV-|RXM-|MON-|SEC-|TIM-|UBX |PUBX)/,
  sbf: /^(SBF |Meas(Epoch|3)|PVT(Geodetic|Cartesian)|ReceiverStatus)/,
  gpsd: /^gpsd JSON$/,
  android: /^Android/,
  rinex: /^RINEX/,
  mavlink: /^MAVLink$/,
  ulog: /^PX4 ULog$/,
  dataflash: /^ArduPilot/,
  nmea: /^[A-Z]{2}(RMC|GGA|GNS|GLL|GSV|GSA|ZDA)$/,
  rtcm: /^RTCM \d/,
};

interface Gap {
  kind: DeviceKind;
  content: Content;
  /** A lower rate is a gap too. */
  leastHz?: number;
  /** What it is needed for. */
  serves: string;
  remedies: Partial<Record<keyof typeof protocols | 'other', string>>;
}

const rawFromGpsd = "add ?raw to the gpsd URL, to read the receiver's own messages";
const beyondNmea = "NMEA has none; switch on the receiver's binary protocol (UBX, SBF or RTCM 3 MSM7)";
/** ArduPilot 4.7 renamed these, and counts its MAVLink ports from 1 where it had counted from 0. */
const ardupilotRate = (stream: string, rateHz: number): string =>
  `ArduPilot: MAVn_${stream}=${rateHz} with n from 1, or before 4.7 SRn_${stream} with n from 0`;
const mavlinkRate = (message: string, stream: string, rateHz: number): string =>
  `stream ${message} at ${rateHz} Hz (${ardupilotRate(stream, rateHz)}; PX4: mavlink stream -s ${message} -r ${rateHz})`;

const gaps: Gap[] = [
  {
    kind: 'receiver',
    content: 'fixes',
    serves: 'position checks',
    remedies: { ubx: 'switch on UBX-NAV-PVT', sbf: 'switch on PVTGeodetic', nmea: 'switch on RMC and GGA' },
  },
  {
    kind: 'receiver',
    content: 'date',
    serves: 'time checks and orbits',
    remedies: {
      ubx: 'switch on UBX-NAV-PVT',
      nmea: 'switch on RMC or ZDA, or give --date',
      rtcm: 'switch on message 1019 or 1046, or give --date',
    },
  },
  {
    kind: 'receiver',
    content: 'C/N0',
    leastHz: 0.5,
    serves: 'catching jamming and spoofing within seconds',
    remedies: {
      ubx: 'send UBX-NAV-SAT and UBX-NAV-SIG every second',
      sbf: 'send MeasEpoch, or the Meas3 blocks, every second',
      nmea: 'send GSV every second',
      gpsd: 'have the receiver send GSV or UBX-NAV-SAT every second',
      rtcm: 'send MSM7 (1077, 1087, 1097, 1127) every second',
      rinex: 'write the S observation types, at 1 Hz',
      android: 'log Measurements',
    },
  },
  {
    kind: 'receiver',
    content: 'elevations',
    serves: 'power against elevation',
    remedies: { ubx: 'switch on UBX-NAV-SAT', sbf: 'switch on SatVisibility', android: 'log GnssStatus' },
  },
  {
    kind: 'receiver',
    content: 'pseudoranges',
    serves: 'small time shifts, an independent position and the C-SVM',
    remedies: {
      ubx: 'switch on UBX-RXM-RAWX (UBX-RXM-RAW before u-blox 8), which timing and precision models have',
      sbf: 'switch on MeasEpoch and MeasExtra',
      gpsd: rawFromGpsd,
      nmea: beyondNmea,
      rtcm: 'switch on MSM7 (1077, 1087, 1097, 1127)',
    },
  },
  {
    kind: 'receiver',
    content: 'Doppler',
    serves: 'code against Doppler',
    remedies: { rtcm: 'send MSM7 or MSM5, which have it', rinex: 'write the D observation types' },
  },
  {
    kind: 'receiver',
    content: 'tracking variances',
    serves: "all of the C-SVM's inputs",
    remedies: { sbf: 'switch on MeasExtra' },
  },
  {
    kind: 'receiver',
    content: 'ephemerides',
    serves: 'an independent position and the orbit checks',
    remedies: {
      ubx: 'switch on UBX-RXM-SFRBX; the first orbit takes 30 s',
      sbf: 'switch on GPSRawCA and GALRawINAV',
      rtcm: 'switch on messages 1019 and 1046',
      rinex: 'add a RINEX navigation file to the arguments',
      android: 'add a RINEX navigation file to the arguments',
    },
  },
  {
    kind: 'receiver',
    content: 'clock bias',
    serves: 'small time shifts',
    remedies: { ubx: 'switch on UBX-NAV-CLOCK', sbf: 'switch on PVTGeodetic', gpsd: rawFromGpsd },
  },
  {
    kind: 'receiver',
    content: 'RF levels',
    serves: 'telling jamming from a blocked sky',
    remedies: {
      ubx: 'switch on UBX-MON-RF (UBX-MON-HW before u-blox 9)',
      sbf: 'switch on ReceiverStatus',
      gpsd: rawFromGpsd,
      nmea: 'NMEA has none; switch on UBX-MON-RF on u-blox, or ReceiverStatus on Septentrio',
    },
  },
  {
    kind: 'receiver',
    content: 'jamming flag',
    serves: "the receiver's own verdict",
    remedies: {
      ubx: 'switch on UBX-SEC-SIG, since newer firmware leaves the state in MON-RF at 0; on older firmware, set CFG-ITFM',
      sbf: 'switch on RFStatus',
    },
  },
  {
    kind: 'receiver',
    content: 'spoofing flag',
    serves: "the receiver's own verdict",
    remedies: { ubx: 'switch on UBX-SEC-SIG or UBX-NAV-STATUS', sbf: 'switch on RFStatus' },
  },
  {
    kind: 'receiver',
    content: 'reference clock',
    serves: 'a pull on time too slow for the oscillator to show',
    remedies: {
      other: "at a timing site, add tail:LOG?uncertainty=S for linuxptp's or chrony's log under the same #NAME",
    },
  },
  {
    kind: 'vehicle',
    content: 'fixes',
    leastHz: 1,
    serves: 'every check',
    remedies: {
      mavlink: mavlinkRate('GPS_RAW_INT', 'EXT_STAT', 5),
      ulog: 'log sensor_gps (SDLOG_PROFILE bit 0)',
      dataflash: 'set the GPS bit of LOG_BITMASK',
      other: 'add the columns latitude_deg and longitude_deg',
    },
  },
  {
    kind: 'vehicle',
    content: 'velocity',
    serves: 'position against velocity',
    remedies: { other: "log the receiver's own velocity (vel_north_mps, vel_east_mps, vel_down_mps)" },
  },
  {
    kind: 'vehicle',
    content: 'IMU',
    leastHz: 25,
    serves: 'the inertial checks and a track through outages',
    remedies: {
      mavlink: `stream the IMU at 25 Hz or more (${ardupilotRate('RAW_SENS', 25)}; PX4: mavlink stream -s HIGHRES_IMU -r 50)`,
      ulog: 'log sensor_combined (SDLOG_PROFILE bit 0)',
      dataflash: 'set the IMU bit of LOG_BITMASK',
      other: 'add the accel_* and gyro_* columns, at 25 Hz or more',
    },
  },
  {
    kind: 'vehicle',
    content: 'attitude',
    leastHz: 4,
    serves: 'the inertial checks',
    remedies: {
      mavlink: mavlinkRate('ATTITUDE', 'EXTRA1', 10),
      ulog: 'log vehicle_attitude (SDLOG_PROFILE bit 0)',
      dataflash: 'set the medium attitude bit of LOG_BITMASK',
      other: 'add the columns roll_deg, pitch_deg and yaw_deg',
    },
  },
  {
    kind: 'vehicle',
    content: 'barometer',
    serves: 'the altitude check',
    remedies: {
      mavlink: mavlinkRate('SCALED_PRESSURE', 'RAW_SENS', 25),
      ulog: 'log vehicle_air_data (SDLOG_PROFILE bit 0)',
      dataflash: 'set the control tuning bit of LOG_BITMASK',
      other: 'add the column baro_altitude_m',
    },
  },
  {
    kind: 'vehicle',
    content: 'jamming flag',
    serves: "the receiver's own verdict",
    remedies: { mavlink: 'stream GNSS_INTEGRITY, where the autopilot has it' },
  },
];

export interface Advice {
  gap: string;
  serves: string;
  remedy: string;
}

/** What to switch on, for each gap that the device's protocol can close. */
export function adviceFor(summary: FeedSummary, notes: ReadNotes[]): Advice[] {
  const names = notes.flatMap(({ format, messages }) => [format ?? '', ...messages.keys()]);
  const spoken = (Object.keys(protocols) as (keyof typeof protocols)[]).filter((protocol) =>
    names.some((name) => protocols[protocol].test(name)),
  );
  return gaps.flatMap(({ kind, content, leastHz = 0, serves, remedies }) => {
    const rateHz = summary.rateHz(content);
    const remedy = remedies[spoken[0]] ?? remedies.other;
    if (kind !== summary.kind || remedy === undefined || (rateHz > 0 && rateHz >= 0.95 * leastHz)) return [];
    return [{ gap: rateHz === 0 ? `no ${content}` : `${content} at only ${spellRate(rateHz)}`, serves, remedy }];
  });
}

export function spellRate(rateHz: number): string {
  return `${Number(rateHz.toPrecision(2))} Hz`;
}
