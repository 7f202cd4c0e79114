import { expect, it } from 'vitest';
import { describeWith, recording, recordings } from '../support/needs.ts';
import { fixwatch, jsonLines } from '../support/pipeline.ts';

const isAlarm = ({ state, severity, cause }) =>
  state === 'firing' &&
  (severity === 'critical' || (severity === 'warning' && /spoofing|meaconing|jamming/.test(cause)));

describeWith([recordings], 'real recordings, with the default topology', () => {
  it('Jammertest: one alarm from the onset of jamming, through the capture, to after the end', () => {
    const lines = jsonLines(fixwatch(['scan', '--json', recording('attacks/jammertest-2024-drive.ubx.gz')]).stdout);
    const clock = ({ gnssTime }) => gnssTime.slice(11, 19);
    const [first, last] = [lines[0], lines.at(-1)];
    expect(first.cause).toBe('jamming');
    expect(clock(first) >= '10:25:02' && clock(first) <= '10:25:12').toBe(true);
    expect(lines.slice(0, -1).filter((line) => !isAlarm(line) || line.id !== first.id)).toEqual([]);
    expect(lines.findLast((line) => clock(line) <= '10:57:00').cause).toBe('spoofing');
    expect(last.state).toBe('resolved');
    expect(clock(last) >= '11:00:15').toBe(true);
  });

  it('a spoofed hover alarms within 5 s of the onset, and not before', () => {
    const { uptimeS } = jsonLines(
      fixwatch(['scan', '--json', recording('attacks/px4-hover-spoofed.ulg.gz')]).stdout,
    ).find(isAlarm);
    expect(uptimeS).toBeGreaterThanOrEqual(375.74);
    expect(uptimeS).toBeLessThanOrEqual(375.74 + 5);
  });

  it('every surely labelled attack raises an alarm, and no clean recording does', () => {
    const { status, stdout } = fixwatch(['evaluate', '--json', recording('index.json')]);
    const scores = JSON.parse(stdout);
    expect(scores.recordings.flatMap(({ falseAlarms }) => falseAlarms.map(({ summary }) => summary))).toEqual([]);
    expect(scores.detected).toBe(scores.attacks);
    expect(scores.attacks).toBeGreaterThanOrEqual(10);
    expect(status).toBe(0);
  });
});
