// Alertmanager's grouping, inhibition and notification log, under the shipped settings. Times are in seconds.
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { packageFile } from '../../src/domain/package-files.ts';

const { route: root, inhibit_rules: rules } = parse(
  readFileSync(packageFile('deploy/alertmanager/alertmanager.yml'), 'utf8'),
);

const seconds = (text) => Number.parseInt(text, 10) * { s: 1, m: 60, h: 3600 }[text.at(-1)];
const matches = (matchers, labels) =>
  matchers.map((matcher) => matcher.split(' = ')).every(([name, value]) => labels[name] === value);
const routeOf = (labels) => ({ ...root, ...root.routes.find(({ matchers }) => matches(matchers, labels)) });
const within = (some, all) => some.every((each) => all.includes(each));

export const fingerprintOf = (labels) => JSON.stringify(Object.entries(labels).sort());
export const deviceWaitS = seconds(routeOf({ alertname: 'GnssDevice', severity: 'critical' }).group_wait);
export const groupIntervalS = seconds(root.group_interval);

export class AlertmanagerModel {
  /** What the pager was told: `{ atS, labels, firing }`. */
  pages = [];
  #alerts = new Map();
  #groups = new Map();
  #notified = new Map();

  /** `stretch` scales its waits. */
  constructor(stretch = 1) {
    this.stretch = stretch;
  }

  firing(nowS) {
    return [...this.#alerts.values()].filter(({ endsAtS }) => endsAtS > nowS).map(({ labels }) => labels);
  }

  post(nowS, alerts) {
    this.runUntil(nowS);
    for (const { labels, ended } of alerts) {
      const fingerprint = fingerprintOf(labels);
      this.#alerts.set(fingerprint, { labels, endsAtS: ended ? nowS : nowS + 3600 });
      const route = routeOf(labels);
      if (route.receiver !== 'pager') continue;
      const key = JSON.stringify([route.matchers, root.group_by.map((name) => labels[name])]);
      const flushAtS = nowS + this.stretch * seconds(route.group_wait);
      if (!this.#groups.has(key)) this.#groups.set(key, { key, flushAtS, members: new Set() });
      this.#groups.get(key).members.add(fingerprint);
    }
  }

  /** It keeps only its notification log. */
  restart(nowS) {
    this.runUntil(nowS);
    this.#alerts.clear();
    this.#groups.clear();
  }

  runUntil(nowS) {
    for (;;) {
      const [next] = [...this.#groups.values()].sort((one, other) => one.flushAtS - other.flushAtS);
      if (!(next?.flushAtS <= nowS)) return;
      this.#flush(next, next.flushAtS);
    }
  }

  #isInhibited(labels, atS) {
    return rules.some(
      (rule) =>
        matches(rule.target_matchers, labels) &&
        this.firing(atS).some(
          (source) =>
            matches(rule.source_matchers, source) && rule.equal.every((name) => source[name] === labels[name]),
        ),
    );
  }

  #flush(group, atS) {
    const fires = (fingerprint) => this.#alerts.get(fingerprint).endsAtS > atS;
    const heard = [...group.members].filter((each) => !this.#isInhibited(this.#alerts.get(each).labels, atS));
    const [firing, resolved] = [heard.filter(fires), heard.filter((each) => !fires(each))];
    const last = this.#notified.get(group.key) ?? { firing: [], resolved: [] };
    const news =
      firing.length === 0 ? last.firing.length > 0 : !within(firing, last.firing) || !within(resolved, last.resolved);
    if (heard.length > 0 && news) {
      this.#notified.set(group.key, { firing, resolved });
      for (const each of heard) this.pages.push({ atS, labels: this.#alerts.get(each).labels, firing: fires(each) });
    }
    for (const each of group.members) if (!fires(each)) group.members.delete(each);
    group.flushAtS += this.stretch * groupIntervalS;
    if (group.members.size === 0) this.#groups.delete(group.key);
  }
}
