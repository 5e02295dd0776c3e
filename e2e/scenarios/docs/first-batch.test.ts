import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { spawn } from 'node-pty'
import { expect, test } from 'vitest'
import { PROJECT_ROOT } from '../../support/build'
import { CLI } from '../../support/cli'
import { writeFiles } from '../../support/sandbox'
import { testSandbox } from '../../support/test-sandbox'

const BETWEEN_BLOCKS = '=== next block ==='
const squeezed = (text: string) => text.replace(/ +/g, ' ')

/** Each shell block, with the lines of the text block that follows it. */
function stepsOf(page: string) {
  const steps: { script: string; shows: string[] }[] = []
  for (const [, kind, body] of page.matchAll(/^```(\w+)\n(.*?)^```$/gms)) {
    if (kind === 'sh')
      steps.push({
        script: body.replace(/^(.*?) +# exits (\d+)$/gm, 'code=0; $1 || code=$?; test $code = $2'),
        shows: [],
      })
    else steps.at(-1)?.shows.push(...body.trimEnd().split('\n'))
  }
  return steps
}

test("the tutorial's commands work as written, and print what it shows", async () => {
  const steps = stepsOf(readFileSync(join(PROJECT_ROOT, 'docs/first-batch.md'), 'utf8'))
  const sandbox = testSandbox()
  writeFiles(sandbox.bin, { sheaf: `#!/bin/sh\nexec node '${CLI}' "$@"\n` })
  const script = `${steps.map((step) => step.script).join(`echo '${BETWEEN_BLOCKS}'\n`)}echo Done; read -r _`
  const env = { ...sandbox.env, SHEAF_DEMO_PACE: '0' }
  const terminal = spawn('sh', ['-ec', script], { cwd: sandbox.home, env, cols: 160, rows: 50 })
  let output = ''
  let answered = 0
  terminal.onData((text) => {
    output += text
    if (output.split('[y/N]').length - 1 > answered) {
      answered++
      terminal.write('y\r')
    }
    // The shell stays until then, because what a program prints as it ends can be lost.
    if (output.endsWith('Done\r\n')) terminal.write('\r')
  })
  const code = await new Promise((resolve) => terminal.onExit(({ exitCode }) => resolve(exitCode)))
  const printed = squeezed(stripVTControlCharacters(output)).split(BETWEEN_BLOCKS)
  expect(code, printed.at(-1)).toBe(0)
  steps.forEach(({ shows }, at) => shows.forEach((line) => expect(printed[at]).toContain(squeezed(line))))

  const shop = join(sandbox.home, 'shop')
  expect(sandbox.git(shop, 'rev-list', '--count', 'main')).toBe('9')
  expect(sandbox.git(shop, 'for-each-ref', '--format=%(refname)')).toBe('refs/heads/main')
})
