import { type Files, type Sandbox, writeFiles } from './sandbox'

export interface SmallBatch {
  /** Package names, each with the names of those that it depends on. */
  packages: Record<string, string[]>
  /** Shell, run in the slot as the agent. `convert` does the job properly in the slice's `index.js`. */
  agent?: string
  /** More lines of front matter. */
  settings?: string
  files?: Files
}

/** Long enough for a diff to fold what lies between its two changes. */
export const sourceOf = (name: string) =>
  [
    `export function open(${name}Id) {`,
    `  console.log('open ${name}', ${name}Id)`,
    '}',
    ...Array.from({ length: 30 }, (_, index) => `export const limit${index} = ${index}`),
    'export function close(reason) {',
    `  console.log('close ${name}', reason)`,
    '}',
    '',
  ].join('\n')

/** A workspace with a spec and a shell script for an agent. Its tests fail in a package that says BROKEN. */
export function smallBatch(sandbox: Sandbox, { packages, agent = 'convert', settings = '', files }: SmallBatch) {
  writeFiles(sandbox.bin, {
    agent: `#!/bin/sh
file="$SHEAF_DIR/index.js"
change() { sed "$1" "$file" >"$file.new" && mv "$file.new" "$file"; }
convert() { change 's/console\\.log(/logger.info(/'; }
${agent}
`,
  })
  const members = Object.entries(packages).flatMap(([name, needs]) => {
    const dependencies = Object.fromEntries(needs.map((other) => [other, '*']))
    return [
      [`packages/${name}/package.json`, JSON.stringify({ name, version: '1.0.0', dependencies })],
      [`packages/${name}/index.js`, sourceOf(name)],
    ]
  })
  return sandbox.repo({
    'package.json': JSON.stringify({ name: 'shop', private: true, workspaces: ['packages/*'] }),
    'refactor.md': `---
# What must disappear
find: 'console\\.log\\('
agent: { command: agent, label: scripted }
setup: false
suite: 'test -d packages'
verify: '! grep BROKEN {dir}/index.js' # stands in for tests
waves: []
${settings}---
# Structured logger

Replace \`console.log\` with \`logger.info\`.
`,
    ...Object.fromEntries(members),
    ...files,
  })
}
