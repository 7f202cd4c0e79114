import { createServer } from 'node:http';
import { expect, it } from 'vitest';
import { moved } from '../../../src/domain/geodesy.ts';
import { newPosition } from '../../../src/domain/records.ts';
import { line, listening, reporterWith, status } from '../../sinks/support.ts';
import { drag, screens, shows, soon } from '../support.ts';
import { incident } from './trouble.ts';

const home = { latitudeDeg: 60, longitudeDeg: 25 };
const placed = (device, eastM, more = {}) =>
  status({ device, trustedPosition: newPosition(moved(home, 0, eastM)), ...more });

/** The box around the pixels of a canvas that are not the colour of its corner; null without any. */
const inkOf = (canvas) =>
  canvas.evaluate((element) => {
    const { width, height } = element;
    const pixels = new Uint32Array(element.getContext('2d').getImageData(0, 0, width || 1, height || 1).data.buffer);
    const box = { left: 1, right: 0, top: 1, bottom: 0 };
    pixels.forEach((pixel, index) => {
      if (pixel === pixels[0]) return;
      const [x, y] = [(index % width) / width, Math.floor(index / width) / height];
      [box.left, box.right] = [Math.min(box.left, x), Math.max(box.right, x)];
      [box.top, box.bottom] = [Math.min(box.top, y), Math.max(box.bottom, y)];
    });
    return box.right > 0 ? box : null;
  });

export function maps(open) {
  const each = it.each(Object.keys(screens));

  each(
    '%s: labels and circle lie within the map, the ground has a grid, and a drag goes all the way',
    async (screen) => {
      const reporter = await reporterWith();
      const devices = ['a-long-name-in-the-west', 'a-long-name-in-the-east'];
      reporter.publish({
        statuses: [placed(devices[0], -1900), placed(devices[1], 1900)],
        alerts: [incident({ devices })],
      });
      const page = await open(screen, `${reporter.url}/#incident=i1`);
      const map = page.getByLabel('Map of the fleet');
      const before = await soon(async () => ({ ...(await inkOf(map)), top: (await inkOf(map)).top }));
      expect(Math.min(before.left, before.top, 1 - before.right, 1 - before.bottom)).toBeGreaterThan(0.005);
      expect(before.right - before.left).toBeGreaterThan(0.5);
      expect((await inkOf(page.locator('.map canvas').first())).top).toBe(0);
      await drag(page, map, [0.5, 0.3], [0.5, 0.6]);
      await soon(async () => expect((await inkOf(map)).top - before.top).toBeCloseTo(0.3, 1));
    },
  );

  each("%s: the map loads tiles from the operator's server", async (screen) => {
    const asked = [];
    const server = createServer((request, response) => {
      asked.push(request.url);
      response
        .writeHead(200, { 'content-type': 'image/svg+xml' })
        .end(
          '<svg xmlns="http://www.w3.org/2000/svg" width="256" height="256"><path d="M0 0h256v256H0z" fill="#0f0"/></svg>',
        );
    });
    const allowed = `http://127.0.0.1:${await listening(server)}/`;
    const reporter = await reporterWith({ map: { tiles: `${allowed}{z}/{x}/{y}.svg`, credit: '<b>Our survey' } });
    reporter.publish({ statuses: [placed('roof', 0)] });
    const page = await open(screen, reporter.url, { allowed });
    await shows(page, '.map-note', '<b>Our survey');
    // The tiles that hold 60° N, 25° E.
    await soon(() => expect(asked.join()).toMatch(/\/6\/36\/18\.svg|\/7\/72\/37\.svg/));
    await soon(async () => {
      // A canvas with a foreign image cannot be read, which shows that one was drawn.
      await expect(inkOf(page.locator('.map canvas').first())).rejects.toThrow(/tainted/);
    });
  });

  it('5,000 devices stay a small page, and new trouble comes to the top by itself', async () => {
    const reporter = await reporterWith();
    const member = (index, more = {}) => placed(`rx-${index}`, 100 * index, { intervalS: 600, ...more });
    reporter.publish({ statuses: Array.from({ length: 5000 }, (_, index) => member(index)) });
    const page = await open('desktop', reporter.url);
    await shows(page, '.list-head', '5,000 devices');
    expect(await page.locator('*').count()).toBeLessThan(600);
    reporter.publish({ statuses: [member(4321, { alert: line({ devices: ['rx-4321'] }) })] });
    await page.refresh();
    await shows(page, '.device-row:first-child', 'rx-4321');
    await soon(async () => expect(await page.title()).toContain('1 in alarm'));
    await page.locator('.device-list').evaluate((list) => list.scrollTo(0, list.scrollHeight));
    await shows(page, '.device-row:last-child', 'rx-4999');
    await page.getByRole('searchbox').fill('RX-2500');
    await shows(page, '.list-head', '1 device');
    const map = page.getByLabel('Map of the fleet');
    await soon(async () => {
      await map.hover();
      expect(await map.getAttribute('title')).toBe('rx-2500');
    });
    await map.click();
    await shows(page, 'h1', 'rx-2500');
  });
}
