import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { stringify } from 'yaml'
import { sheaf } from './cli'
import { type Files, writeFiles } from './sandbox'
import { testSandbox } from './test-sandbox'

export interface TestedBatch {
  /** Package names, each with the names of those that it depends on. */
  packages: Record<string, string[]>
  /** Shell, run at the slot's root as the agent, with the functions of `AGENT`. */
  agent?: string
  /** Front matter, over the defaults; `undefined` takes a default away. */
  spec?: Record<string, unknown>
  files?: Files
}

export const SOURCE = 'const oldDouble = (n) => n + n\nexports.price = (n) => oldDouble(n)\n'

export const TESTS = `const test = require('node:test')
const assert = require('node:assert')
const { price } = require('./index.js')
test('is free for none', () => { assert.equal(price(0), 0) })
test('doubles', () => { assert.equal(price(2), 4) })
`

/** A `verify` that notices `spoil` without starting Node, for stories in which the runner does not matter. */
export const QUICK_TEST = '! grep "n - n" {dir}/index.js'

/** `$NOTES` is a folder outside the repository, for signals and for what agents were told. */
const AGENT = `#!/bin/sh
set -e
echo "$SHEAF_SLICE $SHEAF_ROLE" >>"$NOTES/turns"
cp "$SHEAF_PROMPT_FILE" "$NOTES/$SHEAF_SLICE.$SHEAF_ROLE"
src="$SHEAF_DIR/index.js" tests="$SHEAF_DIR/index.test.js"
edit() { sed "$2" "$1" >"$1.new" && mv "$1.new" "$1"; }
convert() { edit "$src" 's/oldDouble/double/g'; }
spoil() { edit "$src" 's/n + n/n - n/'; }
mend() { edit "$src" 's/n - n/n + n/'; }
`

export const manifest = (name: string, more: object = {}) =>
  `${JSON.stringify({ name, version: '1.0.0', ...more }, null, 2)}\n`

/** A workspace whose packages have real tests, a spec that renames `oldDouble`, and a shell script for an agent. */
export function testedBatch({ packages, agent = 'convert', spec, files }: TestedBatch) {
  const sandbox = testSandbox()
  const notes = join(sandbox.dir, 'notes')
  mkdirSync(notes)
  sandbox.env.NOTES = notes
  writeFiles(sandbox.bin, { agent: `${AGENT}${agent}\n` })
  const settings = {
    name: 'rename',
    find: 'oldDouble',
    agent: { command: 'agent' },
    setup: false,
    suite: false,
    verify: 'node {dir}/index.test.js',
    waves: [],
    repair: [],
    ...spec,
  }
  const members = Object.entries(packages).flatMap(([name, needs]) => [
    [
      `packages/${name}/package.json`,
      manifest(name, { dependencies: Object.fromEntries(needs.map((other) => [other, '*'])) }),
    ],
    [`packages/${name}/index.js`, SOURCE],
    [`packages/${name}/index.test.js`, TESTS],
  ])
  const repo = sandbox.repo({
    '.gitignore': 'node_modules\n.env\n',
    'package.json': manifest('shop', { private: true, workspaces: ['packages/*'] }),
    'refactor.md': `---\n${stringify(settings)}---\n# Rename the doubler\n\nCall it \`double\`.\n`,
    ...Object.fromEntries(members),
    ...files,
  })
  const git = (...args: string[]) => sandbox.git(repo, ...args)
  const cli = (...args: string[]) => sheaf(sandbox, repo, args)
  const note = (name: string) => (existsSync(join(notes, name)) ? readFileSync(join(notes, name), 'utf8') : '')
  const branch = 'sheaf/rename/integration'

  async function drive(...args: string[]) {
    const result = await cli(...args, '--json')
    const { json } = result
    if (json.error) throw new Error(`sheaf ${args.join(' ')}: ${json.error.message}`)
    const slices = Object.fromEntries(json.slices.map((slice: { id: string }) => [slice.id, slice]))
    const each = (field: string) => Object.fromEntries(Object.keys(slices).map((id) => [id, slices[id][field]]))
    return {
      code: result.code,
      json,
      slices,
      states: each('state'),
      verdicts: each('verdict'),
      reasons: each('reason'),
    }
  }

  return {
    sandbox,
    repo,
    notes,
    branch,
    base: git('rev-parse', 'HEAD'),
    git,
    cli,
    note,
    run: () => drive('run', '--yes'),
    resume: () => drive('resume'),
    status: () => drive('status'),
    /** The roles in which an agent was started for the slice, in order. */
    turns: (id: string) => [...note('turns').matchAll(new RegExp(`^${id} (.*)$`, 'gm'))].map((match) => match[1]),
    /** A file on the integration branch. */
    landed: (path: string) => git('show', `${branch}:${path}`),
    changed: () => git('diff', '--name-only', `main...${branch}`).split('\n').filter(Boolean),
  }
}

export const independent = (...names: string[]) => Object.fromEntries(names.map((name) => [name, []]))

/** A shell `case` over the slice's id, or over another word. */
export const cases = (branches: Record<string, string>, word = '$SHEAF_SLICE') =>
  `case "${word}" in\n${Object.entries(branches)
    .map(([pattern, script]) => `${pattern}) ${script}\n;;`)
    .join('\n')}\nesac`
