import { onTestFinished } from 'vitest'
import { createSandbox } from './sandbox'

/** A sandbox that is removed when the current vitest test ends. */
export function testSandbox() {
  const sandbox = createSandbox()
  onTestFinished(sandbox.remove)
  return sandbox
}
