import { gravityMps2, radPerDeg } from '../../domain/geodesy.ts';

/** The size of each unit. A quantity's own unit, the one in its name, is 1. */
type Units = Readonly<Record<string, number>>;

const plain: Units = {};
const time: Units = { s: 1, ms: 1e-3, us: 1e-6, ns: 1e-9, min: 60 };
const angle: Units = { deg: 1, rad: 1 / radPerDeg, degE7: 1e-7, cdeg: 0.01 };
const length: Units = { m: 1, cm: 0.01, mm: 1e-3, km: 1000, ft: 0.3048 };
const speed: Units = { 'm/s': 1, 'cm/s': 0.01, 'km/h': 1 / 3.6, mph: 0.44704, kn: 1852 / 3600, 'ft/s': 0.3048 };
const acceleration: Units = { 'm/s2': 1, g: gravityMps2, mg: gravityMps2 / 1000 };
const rate: Units = { 'rad/s': 1, 'mrad/s': 1e-3, 'deg/s': radPerDeg };
const field: Units = { uT: 1, nT: 1e-3, T: 1e6, G: 100, mG: 0.1 };

/** Everything that a column can hold, by its name in fixwatch's own layout. */
export const quantities = {
  device: plain,
  uptime_s: time,
  gnss_time: time,
  gps_week: plain,
  gps_tow_s: time,
  received_at: time,
  latitude_deg: angle,
  longitude_deg: angle,
  altitude_m: length,
  vel_north_mps: speed,
  vel_east_mps: speed,
  vel_down_mps: speed,
  speed_mps: speed,
  course_deg: angle,
  fix_type: plain,
  satellites: plain,
  hdop: plain,
  horizontal_accuracy_m: length,
  vertical_accuracy_m: length,
  speed_accuracy_mps: speed,
  noise_level: plain,
  jamming_indicator: plain,
  accel_x_mps2: acceleration,
  accel_y_mps2: acceleration,
  accel_z_mps2: acceleration,
  gyro_x_radps: rate,
  gyro_y_radps: rate,
  gyro_z_radps: rate,
  mag_x_ut: field,
  mag_y_ut: field,
  mag_z_ut: field,
  baro_altitude_m: length,
  pressure_pa: { Pa: 1, hPa: 100, kPa: 1000 },
  airspeed_mps: speed,
  roll_deg: angle,
  pitch_deg: angle,
  yaw_deg: angle,
  quaternion_w: plain,
  quaternion_x: plain,
  quaternion_y: plain,
  quaternion_z: plain,
  armed: plain,
  airborne: plain,
  waypoint_latitude_deg: angle,
  waypoint_longitude_deg: angle,
  truth_latitude_deg: angle,
  truth_longitude_deg: angle,
  truth_altitude_m: length,
  satellite: plain,
  code: plain,
  cn0_dbhz: plain,
  pseudorange_m: length,
  carrier_phase_cycles: plain,
  doppler_hz: plain,
  lock_time_s: time,
  elevation_deg: angle,
  azimuth_deg: angle,
  clock_bias_s: time,
  clock_drift_sps: { 's/s': 1, 'us/s': 1e-6, 'ns/s': 1e-9 },
  reference: plain,
  reference_offset_s: time,
  reference_uncertainty_s: time,
} satisfies Record<string, Units>;

export type Quantity = keyof typeof quantities;

/** One way in which a file may hold a quantity. */
export interface Source {
  column: string;
  /** From the column's unit to the quantity's. */
  scale: number;
  /** A cell that cannot be read counts as empty. */
  optional?: boolean;
}

export interface Mapping {
  /** For each quantity, the first source whose column the file has is used. */
  columns: Partial<Record<Quantity, Source[]>>;
  /** `ros`: the body is forward-left-up, and the attitude is against east-north-up. */
  axes: 'aircraft' | 'ros';
  /** The position comes from a navigation filter, not straight from the receiver. */
  fused: boolean;
}

export const ownLayout: Mapping = {
  columns: Object.fromEntries(Object.keys(quantities).map((column) => [column, [{ column, scale: 1 }]])),
  axes: 'aircraft',
  fused: false,
};
