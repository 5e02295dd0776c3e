import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { sheaf } from '../../support/cli'
import { writeFiles } from '../../support/sandbox'
import { testSandbox } from '../../support/test-sandbox'
import { FIXTURES, repositoryOf } from './fixtures'

/** Gets `app` wrong at first, in a way that compiles. */
const AGENT = `#!/bin/sh
xargs perl -pi -e 's/old_twice/twice/g; s/twice\\(20/twice(21/' <"$SHEAF_FILES"
[ "$SHEAF_SLICE $SHEAF_ROLE" != 'app implement' ] || xargs perl -pi -e 's/twice\\(21/twice(20/' <"$SHEAF_FILES"
`

test.each(Object.keys(FIXTURES))(
  'with %s, a rename lands on `find` alone, and a wrong edit is caught',
  async (name) => {
    const sandbox = testSandbox()
    const repo = await repositoryOf(sandbox, FIXTURES[name])
    writeFiles(sandbox.bin, { agent: AGENT })
    writeFiles(repo, { 'refactor.md': '---\nfind: old_twice\nagent: { command: agent }\n---\n# Rename\n' })
    const { json: run } = await sheaf(sandbox, repo, ['run', '--yes', '--json'])
    const told = run.slices.map(({ id, state, reason, attempts }) =>
      [id, state, ...attempts.map(({ verdict }) => verdict), reason ?? []].flat().join(' '),
    )
    const lib = `lib landed ${FIXTURES[name].hasOneTest ? 'failed ' : ''}passed`
    expect([told.sort(), run.suite]).toEqual([['app landed failed passed', lib], 'passed'])
    expect(sandbox.git(repo, 'diff', '-U0', 'main', run.branch, '--', '*app/*')).toMatch(/^\+.*\btwice\(21\)/m)
  },
  480_000,
)

test("Nx's own cache serves a checker's later trees, and never for code that changed", async () => {
  const sandbox = testSandbox()
  const runs = join(sandbox.dir, 'runs')
  const counted = `import { appendFileSync } from 'node:fs'\nappendFileSync(${JSON.stringify(runs)}, '.')\n`
  const { files, ...rest } = FIXTURES.Nx
  const repo = await repositoryOf(sandbox, {
    ...rest,
    files: { ...files, 'packages/lib/index.test.js': counted + files['packages/lib/index.test.js'] },
  })
  const agent = `agent: { command: "perl -pi -e 's/twice.21/twice(20/' {files}" }`
  const verify = 'verify: npx nx run-many -t test'
  writeFiles(repo, {
    'refactor.md': `---\nfind: '=> old_twice.21'\ncheckers: 1\nrepair: []\n${verify}\n${agent}\n---\n# Break\n`,
  })
  const { json: run } = await sheaf(sandbox, repo, ['run', '--yes', '--json'])
  expect([run.slices.map(({ id, verdict }) => `${id} ${verdict}`), readFileSync(runs, 'utf8')]).toEqual([
    ['app failed'],
    '.',
  ])
})
