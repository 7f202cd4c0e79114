// What the shipped models learn from, by part of the file name: clean recordings under MIT, BSD, Apache, MPL or CC BY.
// Every other recording is left for testing, and no device is on both sides.

export const trainingReceivers: string[] = [
  'receivers/NYA100NOR',
  'receivers/AJAC00FRA',
  'receivers/GRAS00FRA',
  'receivers/SEPT078M',
  'receivers/P43300USA',
  'receivers/delf0010.21d',
  'receivers/reach-m2',
  'receivers/pseudoranges_log_2016',
  'receivers/gnss_log_2019_12_12',
  'receivers/MTV.Local1',
  'receivers/F9T-L2',
  'receivers/pygpsdata',
];

/** Multirotors with a fast IMU. Every other airframe stays unseen by the ConvNet. */
export const convnetFlights = 'flights/inertialnav-quad';

export const trainingFlights: string[] = [
  'flights/inertialnav-',
  'flights/umn-thor',
  'flights/ansfl-',
  'flights/ekf_failure',
  'flights/motor_failure',
  'flights/dronekit-python',
  'flights/APM-Log-Toolkit',
  'flights/dji-airdata',
  'flights/rtklibexplorer',
];
