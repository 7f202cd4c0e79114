import { defineConfig } from 'vitest/config';

// Time-outs only end a hung test; speed is measured in bench/.
const limits = { testTimeout: 240_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    // Most suites wait for other processes, so no core is held back.
    maxWorkers: '100%',
    projects: [
      { test: { ...limits, name: 'main', include: ['test/**/*.test.ts'], exclude: ['test/faults/**'] } },
      { test: { ...limits, name: 'faults', include: ['test/faults/**/*.test.ts'], fileParallelism: false } },
    ],
  },
});
