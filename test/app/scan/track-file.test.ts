import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openTrackFile } from '../../../src/app/scan/track-file.ts';
import { newTrackPoint } from '../../../src/domain/records.ts';
import { scratchFolder } from '../../support/pipeline.ts';

const point = (timeS, given = {}) =>
  newTrackPoint({
    device: 'a',
    revision: 0,
    timeS,
    uptimeS: 100 + timeS,
    latitudeDeg: 47,
    longitudeDeg: 8,
    source: 'gnss',
    ...given,
  });

async function written(name, ...batches) {
  const path = join(scratchFolder(), name);
  const file = openTrackFile(path);
  for (const batch of batches) file.add(batch);
  await file.close();
  return readFileSync(path, 'utf8');
}

describe('a track file', () => {
  it('keeps only the latest revision', async () => {
    const revised = { revision: 1, latitudeDeg: 47.5, uncertaintyM: 3.456, source: 'inertial' };
    expect(await written('track.csv', [point(0), point(1), point(2)], [point(1, revised)])).toBe(
      'uptime_s,latitude_deg,longitude_deg,altitude_m,uncertainty_m,source\n' +
        '100,47.00000000,8.00000000,,,gnss\n101,47.50000000,8.00000000,,3.46,inertial\n',
    );
  });

  it('is GeoJSON when its name says so', async () => {
    const { features } = JSON.parse(await written('track.GeoJSON', [point(0)]));
    expect(features).toMatchObject([{ geometry: { coordinates: [8, 47] }, properties: { uptime_s: 100 } }]);
  });

  it('refuses a second device', async () => {
    await expect(written('track.csv', [point(0), point(0, { device: 'b' })])).rejects.toThrow('"a" and "b"');
  });

  it('says at once that it cannot be written', () => {
    expect(() => openTrackFile(join(scratchFolder(), 'missing', 'track.csv'))).toThrow('cannot write the track');
  });
});
