import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { sheaf } from '../../support/cli'
import { writeFiles } from '../../support/sandbox'
import { testSandbox } from '../../support/test-sandbox'

/** Opens the app on a stand-in for Electron, since a test cannot make the system refuse the real one. */
async function openOn(script: string, args: string[] = [], env = {}) {
  const sandbox = testSandbox()
  const repo = sandbox.repo({ 'src/a.js': '' })
  writeFiles(sandbox.bin, { electron: `#!/bin/sh\nprintf '%s\\n' "$@" > "$HOME/args"\n${script}\n` })
  const desktop = { DISPLAY: ':0', SHEAF_ELECTRON: join(sandbox.bin, 'electron'), ...env }
  const result = await sheaf(sandbox, repo, args, desktop)
  return { result, repo, args: () => readFileSync(join(sandbox.home, 'args'), 'utf8').split('\n') }
}

test.each([
  ['FATAL:zygote_host_impl_linux.cc(128)] No usable sandbox!', /refused Chromium's sandbox.*\nNext: .*chmod 4755/],
  ['The SUID sandbox helper binary was found, but is not configured correctly.', /SHEAF_NO_SANDBOX=1/],
  ['electron: error while loading shared libraries: libnss3.so: cannot open', /needs libnss3\.so.*\nNext: .*apt-get/],
  ['Missing X server or DISPLAY', /does not answer.*\nNext: .*sheaf demo/],
  ['something else', /exit code 133\.\nsomething else\nNext: /],
])('when Electron says "%s", the message has the cause and the next step', async (output, message) => {
  const { result } = await openOn(`echo '${output}' >&2; exit 133`)
  expect(result.code).toBe(2)
  expect(result.stderr).toMatch(message)
})

test('a folder opens its repository, and the sandbox can be turned off', async () => {
  const { result, repo, args } = await openOn('', ['src'], { SHEAF_NO_SANDBOX: '1' })
  expect(result.code).toBe(0)
  expect(args()).toEqual(expect.arrayContaining([`--open=${repo}`, '--no-sandbox']))
})

test('a mistyped command is not taken for a folder', async () => {
  const { result } = await openOn('', ['stauts'])
  expect(result.code).toBe(2)
  expect(result.stderr).toMatch(/no command or folder called stauts.*\nNext: .*status/)
})
