import { defineConfig } from 'vitest/config'

// Tests drive real git, PTYs and package managers, and must pass on a busy machine.
const timeouts = { testTimeout: 240_000, hookTimeout: 240_000, expect: { poll: { timeout: 120_000, interval: 100 } } }

export default defineConfig({
  // Kept out of node_modules, which several checkouts may share.
  cacheDir: 'out/vite',
  test: {
    // The default leaves one core idle, which on two cores is half of them.
    maxWorkers: '100%',
    projects: [
      { test: { ...timeouts, name: 'unit', include: ['src-*/**/*.test.{ts,tsx}'] } },
      {
        test: {
          ...timeouts,
          name: 'cli',
          include: ['e2e/scenarios/**/*.test.ts'],
          globalSetup: 'e2e/support/build-cli.ts',
        },
      },
    ],
  },
})
