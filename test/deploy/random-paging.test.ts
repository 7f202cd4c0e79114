import { setTimeout as realTimeout } from 'node:timers';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { isAlarm } from '../../src/domain/alerts.ts';
import { forges } from '../../src/domain/votes.ts';
import { capturedLog } from '../sinks/support.ts';
import { describeWith } from '../support/needs.ts';
import { AlertmanagerModel, deviceWaitS, fingerprintOf, groupIntervalS } from './alertmanager-model.ts';
import { drawStory, endS, play } from './draws.ts';
import { speed, stackNeeds, startAlertmanager } from './stack.ts';

// The fake clock does not reach this module by itself.
vi.mock('node:timers/promises', async (original) => ({
  ...(await original()),
  setTimeout: (ms, value, { signal } = {}) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = () => reject(signal.reason);
      signal?.addEventListener('abort', abort);
      setTimeout(() => resolve(value, signal?.removeEventListener('abort', abort)), ms);
    }),
}));

const drawCount = Number(process.env.FIXWATCH_DRAWS ?? 20);
const realSleep = (
  (wait) => (ms) =>
    new Promise((resolve) => wait(resolve, ms))
)(realTimeout);

function onFakeClock() {
  capturedLog();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'Date', 'performance'] });
}

function onRealClock() {
  vi.useRealTimers();
  vi.unstubAllGlobals();
}

afterEach(onRealClock);

/** The ids that fire at the pager, with their labels. */
function atPager(pages, atS) {
  const latest = new Map(pages.filter((page) => page.atS <= atS).map((page) => [fingerprintOf(page.labels), page]));
  return [...latest.values()].filter(({ firing }) => firing).map(({ labels }) => labels);
}

/** When `lengthS` have first passed with no mishap. The sink looks twice a second. */
function deadline({ stalls }, fromS, lengthS) {
  const stall = stalls.find(([startS, stopS]) => stopS > fromS && startS <= fromS + lengthS + 1);
  return stall ? deadline({ stalls }, stall[1], lengthS) : fromS + lengthS + 1;
}

const linesOf = ({ lines }, id) => lines.filter((line) => line.id === id);
const endOf = (run, id) => linesOf(run, id).find(({ state }) => state === 'resolved').atS;
const alarmsOf = ({ lines }) => lines.filter((line) => line.scope === 'device' && isAlarm(line));
const hasPaged = ({ model }, id, byS) =>
  model.pages.some(({ atS, labels, firing }) => firing && labels.alert_id === id && atS <= byS);

/** The incident lines that speak for the alarm: they name its device, are as grave, and do not end before it. */
function incidentsFor(run, alarm) {
  return run.lines.filter(
    ({ id, scope, state, cause, devices }) =>
      scope !== 'device' &&
      state === 'firing' &&
      devices.includes(alarm.devices[0]) &&
      (forges(cause) || !forges(alarm.cause)) &&
      endOf(run, id) >= alarm.atS,
  );
}

function unpagedAlarms(run) {
  return alarmsOf(run).filter((alarm) => {
    const dueS = deadline(run, alarm.atS, deviceWaitS);
    const pagesFor = (incident) => {
      const byS = deadline(run, Math.max(incident.atS, alarm.atS), groupIntervalS);
      const fits = ({ alert_id, forged }) => alert_id === incident.id && (forged || !forges(alarm.cause));
      return run.model.pages.some(({ atS, labels, firing }) => firing && atS <= byS && fits(labels));
    };
    const claims = incidentsFor(run, alarm).filter(({ atS }) => atS <= dueS);
    return !hasPaged(run, alarm.id, dueS) && !claims.some(pagesFor);
  });
}

/** Alarms that go on unheard of once the pager is told that their alert or incident is over. */
function abandonedAlarms(run) {
  return run.model.pages.flatMap(({ atS, labels: { alert_id: id }, firing }) => {
    const standing = atPager(run.model.pages, atS).map(({ alert_id }) => alert_id);
    if (firing || standing.includes(id)) return [];
    if (atS < endOf(run, id)) return linesOf(run, id)[0];
    return alarmsOf(run).filter(
      (alarm) =>
        linesOf(run, id).at(-1).devices.includes(alarm.devices[0]) &&
        alarm.atS <= endOf(run, id) &&
        endOf(run, alarm.id) > atS &&
        !hasPaged(run, alarm.id, atS) &&
        !incidentsFor(run, alarm).some((incident) => standing.includes(incident.id)),
    );
  });
}

async function expectSoundPaging(story) {
  onFakeClock();
  const run = await play(story);
  const brief = (lines) => lines.map(({ id, devices, cause, atS }) => `${id} ${devices} ${cause} at ${atS}`);
  expect({
    unpaged: brief(unpagedAlarms(run)),
    abandoned: brief(abandonedAlarms(run)),
    unresolved: atPager(run.model.pages, endS),
    leftFiring: run.model.firing(endS),
  }).toEqual({ unpaged: [], abandoned: [], unresolved: [], leftFiring: [] });
  return run;
}

const jammed = (numbers, fromS, toS) => numbers.map((n) => ({ device: `rx-${n}`, cause: 'jamming', fromS, toS }));
const told = ({ model }) =>
  model.pages.map(({ labels, firing }) => `${labels.device ?? 'area'} ${firing ? 'fires' : 'ends'}`);

describe('against a model of Alertmanager', () => {
  it.each(Array.from({ length: drawCount }, (_, index) => index + 1))(
    'draw %i pages each alarm in time, resolves nothing early, and everything in the end',
    (seed) => expectSoundPaging(drawStory(seed)),
  );

  it.each(['restart', 'kill'])(
    "a %s just after an incident's end does not mute a member's next alarm",
    async (kind) => {
      const attacks = [...jammed([0, 1, 2], 10, 120), { device: 'rx-1', cause: 'spoofing', fromS: 170, toS: 300 }];
      const run = await expectSoundPaging({ attacks, mishaps: [{ kind, fromS: 145, toS: 150 }] });
      expect(told(run).sort()).toEqual(['area ends', 'area fires', 'rx-1 ends', 'rx-1 fires']);
    },
  );

  it('a device that paged before its incident is resolved too', async () => {
    const run = await expectSoundPaging({
      attacks: [...jammed([0], 10, 200), ...jammed([1, 2], 80, 200)],
      mishaps: [],
    });
    expect(told(run).sort()).toEqual(['area ends', 'area fires', 'rx-0 ends', 'rx-0 fires']);
  });

  it('a member that stays jammed pages before its incident is resolved', async () => {
    const run = await expectSoundPaging({
      attacks: [...jammed([0], 10, 380), ...jammed([1, 2], 10, 120)],
      mishaps: [],
    });
    expect(told(run)).toEqual(['area fires', 'rx-0 fires', 'area ends', 'rx-0 ends']);
  });

  it('an incident that came and went during an outage pages once, and none of its members does', async () => {
    const mishaps = [{ kind: 'outage', fromS: 5, toS: 150 }];
    const run = await expectSoundPaging({ attacks: jammed([0, 1, 2], 10, 40), mishaps });
    expect(told(run)).toEqual(['area fires', 'area ends']);
  });

  it('an incident is routed by the labels that its members share, and names their sites', async () => {
    const run = await expectSoundPaging({ attacks: jammed([0, 1, 2, 3, 4], 10, 60), mishaps: [] });
    expect(run.model.pages[0].labels).toMatchObject({ alertname: 'GnssIncident', team: 'team-0' });
    expect(run.model.pages[0].labels).not.toHaveProperty('rack');
    expect(run.lines.find(({ scope }) => scope === 'area')).toMatchObject({
      labels: { team: 'team-0' },
      sites: ['site-0', 'site-1'],
      summary: expect.stringContaining('at site-0, site-1'),
    });
  });
});

/** Each way in which Alertmanager loses a notification, which the sink never provokes. */
function pitfalls() {
  const alert = (id, ended) => ({
    labels: { alertname: 'GnssDevice', severity: 'critical', device: id, alert_id: id },
    ended,
  });
  const marker = (id, ended) => ({ labels: { ...alert(id).labels, alertname: 'GnssIncidentMember' }, ended });
  return [
    { atS: 0, alerts: [alert('brief'), alert('swallowed'), marker('muted'), alert('muted')] },
    { atS: 10, alerts: [alert('brief', true)] },
    { atS: 70, alerts: [marker('swallowed')] },
    { atS: 100, alerts: [alert('swallowed', true), alert('muted', true)] },
    { atS: 200, alerts: [marker('swallowed', true), marker('muted', true)] },
  ];
}

/** For each alert id: which of its label sets paged, and how each was left. */
function outcomes(pages) {
  const paged = new Set(pages.filter(({ firing }) => firing).map(({ labels }) => fingerprintOf(labels)));
  const last = new Map(pages.map((page) => [fingerprintOf(page.labels), page]));
  return (id) =>
    [...last]
      .filter(([fingerprint, { labels }]) => labels.alert_id === id && paged.has(fingerprint))
      .map(([fingerprint, { firing }]) => `${fingerprint} ${firing}`)
      .sort();
}

describeWith(stackNeeds, 'a real Alertmanager', () => {
  it('tells the pager what the model tells it, given the posts of random draws', async () => {
    const posts = pitfalls();
    onFakeClock();
    for (let seed = 1; seed <= Math.min(drawCount / 2, 40); seed++) {
      const run = await play(drawStory(seed, ['kill', 'kill in a post', 'restart', 'outage', 'lost answers']));
      const apart = ({ device, ...labels }) => ({
        ...labels,
        alert_id: `${seed}-${labels.alert_id}`,
        ...(device && { device: `${seed}-${device}` }),
      });
      for (const { atS, alerts } of run.posts)
        posts.push({ atS, alerts: alerts.map(({ labels, ended }) => ({ labels: apart(labels), ended })) });
    }
    onRealClock();

    const alertmanager = await startAlertmanager();
    // An outcome that hangs on a few seconds says nothing on a busy machine.
    const models = [1, 0.8, 0.9, 1.1, 1.2].map((stretch) => new AlertmanagerModel(stretch));
    const startMs = performance.now();
    for (const { atS, alerts } of posts.sort((one, other) => one.atS - other.atS)) {
      const waitMs = startMs + (1000 * atS) / speed - performance.now();
      if (waitMs > 0) await realSleep(waitMs);
      for (const model of models) model.post((speed * (performance.now() - startMs)) / 1000, alerts);
      await alertmanager.post(alerts);
    }
    await alertmanager.settle();
    for (const model of models) model.runUntil(2 * endS);

    const pages = alertmanager.told().flatMap(({ receiver, alerts }) => (receiver === 'pager' ? alerts : []));
    const real = outcomes(pages.map(({ labels, status }) => ({ labels, firing: status === 'firing' })));
    const [modelled, ...stretched] = models.map((model) => outcomes(model.pages));
    const ids = [...new Set(posts.flatMap(({ alerts }) => alerts.map(({ labels }) => labels.alert_id)))];
    const firm = ids.filter((id) => stretched.every((other) => String(other(id)) === String(modelled(id))));
    expect(firm.length).toBeGreaterThan(0.8 * ids.length);
    expect(firm.map((id) => [id, real(id)])).toEqual(firm.map((id) => [id, modelled(id)]));
    expect(ids.filter((id) => real(id).some((outcome) => outcome.endsWith('true')))).toEqual(['swallowed']);
    console.info(`The real one agrees on ${firm.length} of ${ids.length} alerts; the others hang on timing.`);
  });
});
