import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { testSandbox } from '../../e2e/support/test-sandbox'
import { openSettings } from './settings'

test('one bad value costs only itself, and a broken file gives the defaults', () => {
  const file = join(testSandbox().dir, 'settings.json')
  writeFileSync(file, '\uFEFF{"preferences":{"theme":"purple","layout":"single"},"window":7,"recent":["/a"]}')
  expect(openSettings(file).get()).toMatchObject({
    preferences: { theme: 'system', layout: 'single', notifications: true },
    window: null,
    recent: ['/a'],
  })
  writeFileSync(file, '{"prefer')
  expect(openSettings(file).get()).toMatchObject({ preferences: { layout: 'grid' }, recent: [], driving: [] })
})
