/** What a detector is called for a person, and what it measures against what. */
export type Measure = [title: string, comparison: string];

const learned = 'its data against learned models of attacks';

export const measures: Record<string, Measure> = {
  'signal-power': ['Signal power', "each signal's power against its own past"],
  'front-end': ['Radio noise', "the receiver's gain and noise against their usual level"],
  'signal-pattern': ['Sky pattern', "the signals' powers against what a real sky shows"],
  'signal-divergence': ['Satellite ranges', "each satellite's range against those of the others"],
  'signal-loss': ['Loss of fix', 'the time without a fix against its limit'],
  'vendor-flags': ["Receiver's own flags", "the receiver's own flags and its message authentication"],
  link: ['Data link', 'the data that arrives against what is due'],
  clock: ['Own oscillator', "GNSS time against the receiver's own oscillator and carriers"],
  'reference-clock': ['Second clock', 'GNSS time against a second clock'],
  'time-drift': ['Host clock', "the claimed time against the host's clock or the uptime"],
  'claimed-time': ['Claimed time', 'the claimed time against the time that has passed'],
  site: ['Antenna position', 'the fix against where the fixed antenna stands'],
  motion: ['Motion', 'the fix against its velocity and what a vehicle can do'],
  standstill: ['Standstill', 'the fix against where the receiver stood before an outage'],
  solution: ['Own solution', 'a position solved from the ranges against the site, the fix and itself'],
  'navigation-data': ['Broadcast data', 'the broadcast orbits against what real satellites send'],
  'fleet-navigation': ['Distant sites', 'the broadcast orbits against what distant sites received'],
  'site-receivers': ["Site's receivers", "this receiver against the site's others"],
  inertial: ['Inertial sensors', 'the fix against the inertial sensors'],
  barometer: ['Barometer', 'GNSS altitude against the barometer'],
  airspeed: ['Airspeed', 'ground speed against airspeed and wind'],
  'flight-motion': ['Motion', 'the fix against its velocity and what the vehicle can do'],
  'flight-reception': ['Reception', 'satellites, accuracy and noise against their usual level'],
  'second-receiver': ['Second receiver', "the fix against the vehicle's other receiver"],
  'lr-trajectory': ['Track so far', 'the fix against the line of the track so far'],
  'cnn-lstm': ['Model of recent data', learned],
  'c-svm': ['Model of signals', learned],
  'saved-state': ['Lost baselines', 'what was found before its baselines were lost'],
};

/** A user's own detector goes by its name. */
export function measureOf(detector: string): Measure {
  return Object.hasOwn(measures, detector) ? measures[detector] : [detector, `what the detector "${detector}" tests`];
}
