import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { PROJECT_ROOT } from '../../support/build'
import { writeFiles } from '../../support/sandbox'
import { type TestedBatch, independent, testedBatch } from '../../support/tested-batch'

const TOOLS = join(PROJECT_ROOT, 'node_modules/.bin')

/** A repository with the real husky and commitlint, whose history follows their rules. */
function huskyBatch(options: TestedBatch, preCommit: string) {
  const batch = testedBatch(options)
  batch.sandbox.env.PATH += `:${join(batch.sandbox.dir, 'tools')}`
  const tool = (name: string) => `#!/bin/sh\nexec '${TOOLS}/${name}' "$@"\n`
  writeFiles(join(batch.sandbox.dir, 'tools'), { husky: tool('husky'), commitlint: tool('commitlint') })
  const rules = {
    'type-empty': [2, 'never'],
    'type-enum': [2, 'always', ['chore', 'refactor']],
    'subject-case': [2, 'never', ['sentence-case']],
  }
  writeFiles(batch.repo, {
    '.commitlintrc.json': JSON.stringify({ rules }),
    '.husky/commit-msg': 'commitlint --edit "$1"\n',
    '.husky/pre-commit': `${preCommit}\n`,
  })
  batch.git('add', '-A')
  batch.git('commit', '--amend', '-qm', 'chore: start')
  return batch
}

const install = ({ repo, sandbox }: ReturnType<typeof huskyBatch>) =>
  execFileSync(`${TOOLS}/husky`, { cwd: repo, env: sandbox.env })

test('husky runs in the slot, commitlint accepts the message, and what a hook changes is checked again', async () => {
  const batch = huskyBatch(
    { packages: independent('tidied', 'ruined') },
    `for file in $(git diff --cached --name-only); do
  case $file in *ruined*) echo 'exports.price = () => 0' >>$file;; *) echo '// tidied' >>$file;; esac; git add $file
done`,
  )
  install(batch)
  const { slices } = await batch.run()
  expect(slices.tidied.state).toBe('landed')
  expect(batch.landed('packages/tidied/index.js')).toContain('// tidied')
  expect(batch.git('log', '-1', '--format=%s', batch.branch)).toMatch(/^refactor(\(tidied\))?: rename/)
  expect(slices.ruined).toMatchObject({ verdict: 'failed', reason: expect.stringContaining('doubles') })

  const rejected = await batch.cli('merge', '--squash', '-m', 'Whatever', '--yes', '--json')
  expect(rejected.json.error).toMatchObject({
    code: 'message-rejected',
    message: expect.stringContaining('type-empty'),
  })
})

test('a set-up that installs husky leaves the user’s git config alone, and a rejected message is shown', async () => {
  const batch = huskyBatch(
    { packages: independent('a'), spec: { setup: 'husky', commit: 'batch: {id}', verify: 'true' } },
    'true',
  )
  const config = () => readFileSync(join(batch.repo, '.git/config'), 'utf8')
  const before = config()
  const { slices } = await batch.run()
  expect(config()).toBe(before)
  expect(slices.a).toMatchObject({ state: 'needs-you', reason: expect.stringContaining('type-enum') })
})
