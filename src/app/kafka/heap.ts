import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const leastRoomBytes = 2 ** 27;

/** Left alone, V8 lets a heap grow to four times its content before it collects all of it. */
function growthPercent(restoring: boolean): number {
  const quarters = Math.round((4 * leastRoomBytes) / getHeapStatistics().used_heap_size);
  // All that a restore reads survives, so collecting it often would free nothing.
  return Math.min(300, Math.max(restoring ? 100 : 25, 25 * quarters));
}

/** Suits V8's garbage collector to what the workers are doing, from now on. */
export function keepHeapTuned(isRestoring: () => boolean): void {
  let set = 0;
  function tune(): void {
    const percent = growthPercent(isRestoring());
    if (percent !== set) setFlagsFromString(`--heap-growing-percent=${percent}`);
    set = percent;
  }
  tune();
  setInterval(tune, 250).unref();
}
