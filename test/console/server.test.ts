import { once } from 'node:events';
import { get } from 'node:http';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { readSchemas } from '../../src/domain/package-files.ts';
import { runbookAnchor } from '../../src/sinks/links.ts';
import { hostileName, line, reporterWith, status, trust } from '../sinks/support.ts';

async function ask(reporter, query = { device: 'roof', aspect: 'time' }) {
  const response = await fetch(`${reporter.url}/api/trust?${new URLSearchParams(query)}`);
  return { status: response.status, ...(await response.json()) };
}

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

describe('the trust endpoint', () => {
  it('of a worker that sees no devices says where to ask', async () => {
    const answer = await ask(await reporterWith({}, { seesFleet: false }));
    expect(answer).toMatchObject({ status: 503, trusted: false, reason: expect.stringContaining('`console` stage') });
  });

  it.each([
    ['checks pass', {}, 200, 'its checks pass'],
    ['it is spoofed', { alert: line() }, 503, 'Spoofing on roof: the clock stepped.'],
    ['nothing can judge it', { trust: trust('unknown') }, 503, 'no check can judge its time now'],
    ['the status was replayed from a topic', { receivedAtMs: Date.now() - 3_600_000 }, 503, 'its data is stale'],
    ['the device has gone quiet', { silentForS: 20 }, 503, 'its data is stale'],
    ['a slow feed is between two epochs', { silentForS: 20, intervalS: 30 }, 200, 'its checks pass'],
    ['only another device is known', { device: 'other' }, 404, 'no such device'],
  ])('when %s', async (_, given, code, reason) => {
    const reporter = await reporterWith();
    reporter.publish({ statuses: [status(given)] });
    expect(await ask(reporter)).toMatchObject({ status: code, trusted: code === 200, reason });
  });

  it('turns to no as time passes, even for a status stamped in the future', async () => {
    const reporter = await reporterWith();
    reporter.publish({ statuses: [status({ receivedAtMs: Date.now() + 3_600_000 })] });
    vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 11_000);
    expect(await ask(reporter)).toMatchObject({ trusted: false, reason: 'its data is stale' });
  });

  it('answers per aspect, and for both when none is named', async () => {
    const reporter = await reporterWith();
    const device = hostileName;
    reporter.publish({ statuses: [status({ device, trust: trust('trusted', { position: 'unknown' }) })] });
    expect((await ask(reporter, { device, aspect: 'time' })).status).toBe(200);
    expect((await ask(reporter, { device })).status).toBe(503);
    expect((await ask(reporter, { device, aspect: 'tme' })).status).toBe(400);
  });

  it('says no while the process is catching up, as does its readiness probe', async () => {
    const reporter = await reporterWith({}, { probes: { unready: () => 'reading the status topic' } });
    reporter.restore({ statuses: [status()] });
    expect(await ask(reporter)).toMatchObject({ status: 503, trusted: false });
    expect((await fetch(`${reporter.url}/readyz`)).status).toBe(503);
    expect((await fetch(`${reporter.url}/healthz`)).status).toBe(200);
  });
});

describe('the server', () => {
  it('is on loopback, read-only, and deaf to a foreign name that resolves to it', async () => {
    const { url } = await reporterWith();
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    expect((await fetch(`${url}/api/fleet`, { method: 'POST' })).status).toBe(405);
    const [rebound] = await once(get(`${url}/api/fleet`, { headers: { host: 'rebound.example' } }), 'response');
    expect(rebound.resume().statusCode).toBe(403);
  });

  it.each(['', 'short'])('does not start on another address with the token "%s"', async (token) => {
    vi.stubEnv('FIXWATCH_TOKEN', token);
    await expect(reporterWith({}, { host: '0.0.0.0' })).rejects.toThrow(/needs a token.*FIXWATCH_TOKEN/);
  });

  it('with a token, tells nothing about the fleet without it', async () => {
    const token = '0123456789:abcdef';
    vi.stubEnv('FIXWATCH_TOKEN', token);
    const reporter = await reporterWith();
    reporter.publish({ statuses: [status()] });
    const code = async (path, authorization) =>
      (await fetch(reporter.url + path, { headers: { authorization } })).status;
    for (const path of ['/', '/metrics', '/api/fleet', '/api/device?device=roof', '/api/trust?device=roof']) {
      const given = ['', `Bearer ${token}x`, `Bearer ${token}`, `Basic ${btoa(`anyone:${token}`)}`];
      expect(await Promise.all(given.map((value) => code(path, value)))).toEqual([401, 401, 200, 200]);
    }
    expect(await code('/healthz', '')).toBe(200);
  });

  it('lets the page load images from the tile server alone, and refuses an address that is none', async () => {
    const sources = async (sinks) =>
      (await fetch((await reporterWith(sinks)).url)).headers.get('content-security-policy').split('img-src ')[1];
    expect(await sources({})).toBe("'self'");
    expect(await sources({ map: { tiles: 'http://127.0.0.1:81/{z}/{x}/{y}.png?key=1' } })).toBe(
      "'self' http://127.0.0.1:81",
    );
    for (const tiles of ['http://127.0.0.1/tiles.png', 'http://a;b/{z}/{x}/{y}', 'http://127.0.0.1:99999/{z}/{x}/{y}'])
      await expect(reporterWith({ map: { tiles } })).rejects.toThrow(/sinks.map.tiles.*give an address such as/s);
  });

  it('says what to do when its port is taken', async () => {
    const port = Number(new URL((await reporterWith()).url).port);
    await expect(reporterWith({}, { port })).rejects.toThrow(/choose another with --port/);
  });

  it('serves a runbook with a section for every link that an alert can carry', async () => {
    const page = await (await fetch(`${(await reporterWith()).url}/runbook`)).text();
    const symbols = (name) => readSchemas().find((type) => type.name === name).symbols;
    const anchors = symbols('AlertScope').flatMap((scope) =>
      symbols('Cause').map((cause) => runbookAnchor({ scope, cause })),
    );
    for (const anchor of [...anchors, 'monitor-down', 'monitor-impaired'])
      expect(page).toContain(`<h2 id="${anchor}">`);
  });
});
