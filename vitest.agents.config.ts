import { defineConfig } from 'vitest/config'

/** The real agents that are too slow for `npm test`. */
export default defineConfig({
  cacheDir: 'out/vite',
  test: {
    include: ['e2e/more-agents/*.test.ts'],
    globalSetup: 'e2e/support/build-cli.ts',
    // Each of them keeps more than one core busy as it starts.
    maxWorkers: '50%',
    testTimeout: 300_000,
  },
})
