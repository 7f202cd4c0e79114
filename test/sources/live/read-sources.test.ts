import { from, lastValueFrom, map, mergeMap, take } from 'rxjs';
import { expect, it } from 'vitest';
import { createWatcher, isAlarm, readSources } from '../../../src/app/index.ts';
import { scratchFile } from '../../support/files.ts';
import { serve, until } from '../../support/live.ts';
import { nmeaEpoch } from '../../support/receiver-messages.ts';

const jumping = Array.from({ length: 170 }, (_, second) =>
  nmeaEpoch(second, second < 150 ? {} : { latitude: '4817.0380' }).join(''),
).join('');

it("gives a live feed to a watcher, under the watcher's settings, and hangs up when the caller leaves", async () => {
  let open = 0;
  const port = await serve((socket) => {
    open++;
    const timer = setInterval(() => socket.write(nmeaEpoch(200).join('')), 50);
    socket.resume().on('close', () => {
      open--;
      clearInterval(timer);
    });
    socket.write(jumping);
  });
  const watcher = await createWatcher({ fixed: true });
  const lines = from(readSources([`tcp://127.0.0.1:${port}#roof`])).pipe(
    map(watcher.push),
    mergeMap(({ alerts }) => alerts.filter(isAlarm)),
    take(1),
  );
  expect((await lastValueFrom(lines)).evidence.map(({ detector }) => detector)).toContain('site');
  await until(() => open === 0);
});

it('ends on its signal, and throws for a source that cannot be read', async () => {
  const stop = new AbortController();
  const port = await serve(() => stop.abort());
  expect(await readSources([`tcp://127.0.0.1:${port}`], { signal: stop.signal }).next()).toMatchObject({ done: true });
  await expect(readSources([scratchFile('notes.txt', 'hello')]).next()).rejects.toThrow('notes.txt: unknown format');
});
