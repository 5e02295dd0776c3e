import { defineConfig } from '@playwright/test'

export default defineConfig({
  testDir: 'e2e/scenarios',
  testMatch: '**/*.spec.ts',
  globalSetup: './e2e/support/prepare-app.ts',
  // One display has one keyboard focus and one notification daemon.
  workers: 1,
  timeout: 300_000,
  expect: { timeout: 90_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
})
