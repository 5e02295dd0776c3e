import { expect, test } from 'vitest'
import { writeFiles } from '../../e2e/support/sandbox'
import { testSandbox } from '../../e2e/support/test-sandbox'
import { loginEnv } from './login-env'

/** A launch from the desktop, by a user whose interactive shell runs `rc`. */
function desktop(rc) {
  const { home } = testSandbox()
  writeFiles(home, { '.profile': 'export FROM_PROFILE=yes ENV="$HOME/.rc"\n', '.rc': rc })
  return { HOME: home, SHELL: '/bin/sh', PATH: '/usr/bin:/bin' }
}

test("a noisy rc file's variables arrive whole, and its noise does not", async () => {
  const rc = `echo Welcome; printf 'FAKE=1\\0'; export PATH="/my/tools:$PATH" KEY='two\nlines=é'; sleep 3 &`
  const env = await loginEnv({ ...desktop(rc), ELECTRON_RUN_AS_NODE: '1' }, 60_000)
  expect(env.PATH).toMatch(/^\/my\/tools:/)
  expect(env.KEY).toBe('two\nlines=é')
  expect([env.FAKE, env.ELECTRON_RUN_AS_NODE]).toEqual([undefined, undefined])
})

test('an rc file that hangs times out, and the profile is still read', async () => {
  expect(await loginEnv(desktop('sleep 600'), 4000)).toMatchObject({ FROM_PROFILE: 'yes' })
})

test("from a terminal, the caller's own choices win", async () => {
  const own = { ...desktop('export PATH="/my/tools:$PATH" KEY=rc'), TERM: 'xterm', PATH: '/chosen:/bin', KEY: 'own' }
  const env = await loginEnv(own, 60_000)
  expect(env.KEY).toBe('own')
  expect(env.PATH).toMatch(/^\/chosen:\/bin:\/my\/tools/)
})

test('a shell that does not exist leaves the environment as it is', async () => {
  const own = { ...desktop(''), SHELL: '/no/such/shell' }
  expect(await loginEnv(own)).toEqual(own)
})
