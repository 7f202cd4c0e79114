import { expect, it } from 'vitest';
import { scratchFile } from '../support/files.ts';
import { freePort, serve, startProcess, until } from '../support/live.ts';
import { bin, fixwatch } from '../support/pipeline.ts';
import { joined, navPvt, nmea, nmeaLog } from '../support/receiver-messages.ts';

it('names the UBX messages that would close the gaps, and the checks that wait for them', () => {
  const { status, stdout } = fixwatch([
    'doctor',
    scratchFile('rx.ubx', joined(Array.from({ length: 30 }, (_, second) => navPvt(second)))),
  ]);
  expect(status).toBe(0);
  expect(stdout).toContain('Messages: NAV-PVT (30)');
  expect(stdout).toContain('fixes (1 Hz)');
  expect(stdout).toMatch(/could not judge:[\s\S]*signal-power.*C\/N0/);
  for (const message of ['NAV-SAT', 'RXM-RAWX', 'MON-RF', 'SEC-SIG']) expect(stdout).toContain(`UBX-${message}`);
  expect(stdout).not.toContain('UBX-NAV-PVT');
});

it("says that a vehicle's IMU is too slow", () => {
  const rows = Array.from({ length: 60 }, (_, index) => `${index / 2},47,8,500,3,0,0,-9.8\n`);
  const header = 'uptime_s,latitude_deg,longitude_deg,altitude_m,fix_type,accel_x_mps2,accel_y_mps2,accel_z_mps2\n';
  expect(fixwatch(['doctor', scratchFile('flight.csv', header + rows.join(''))]).stdout).toMatch(
    /IMU at only 2 Hz.*25 Hz/,
  );
});

it('fails on a feed without GNSS data, and says what it holds', () => {
  const { status, stdout } = fixwatch(['doctor', scratchFile('depth.nmea', nmea('SDDBT,7.8,f,2.4,M,1.3,F').repeat(5))]);
  expect(status).toBe(2);
  expect(stdout).toMatch(/SDDBT \(5\)[\s\S]*No GNSS fixes or signals/);
});

it('listens to a live source for a while, and ends by itself', async () => {
  const port = await serve((socket) => socket.write(nmeaLog(5)));
  const doctor = startProcess(process.execPath, [bin, 'doctor', '--seconds', '3', `tcp://127.0.0.1:${port}#roof`]);
  await until(() => doctor.child.exitCode !== null && doctor.stdout !== '');
  expect(doctor.stdout).toContain('Device roof: a receiver, 5 epochs');
});

it('does not take an outage for a slow feed', () => {
  const epochs = Array.from({ length: 30 }, (_, index) => navPvt(index < 15 ? index : 25 + index));
  expect(fixwatch(['doctor', scratchFile('rx.ubx', joined(epochs))]).stdout).toContain('fixes (1 Hz)');
});

it('fails when one of several sources gives nothing', async () => {
  const dead = `tcp://127.0.0.1:${await freePort()}#mast`;
  const { status, stdout } = fixwatch(['doctor', '--seconds', '2', scratchFile('roof.nmea', nmeaLog(5)), dead]);
  expect(stdout).toMatch(/nothing came[\s\S]*Device roof.nmea/);
  expect(status).toBe(2);
});
