import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import envPaths from 'env-paths'
import type { AgentName } from '../../../src-main/contract/plan'

const PLATFORM = `${process.platform}-${process.arch}`

/** Install scripts stay off, so where one would link a native program, the package that holds it is installed. */
const PINNED = {
  claude: { name: `@anthropic-ai/claude-code-${PLATFORM}`, version: '2.1.358', program: 'claude' },
  codex: { name: '@openai/codex', version: '0.177.3', program: 'bin/codex.js' },
  gemini: { name: '@google/gemini-cli', version: '0.72.0', program: 'bundle/gemini.js' },
  opencode: { name: `opencode-${PLATFORM}`, version: '1.19.5', program: 'bin/opencode' },
}

/** The path of the tests' own copy of an agent CLI, installed from npm on first use. */
export async function installAgent(agent: AgentName) {
  const { name, version, program } = PINNED[agent]
  const cache = join(envPaths('sheaf', { suffix: '' }).cache, 'test-agents')
  const dir = join(cache, `${agent}-${version}`)
  const path = join(dir, 'node_modules', name, program)
  if (existsSync(path)) return path
  await mkdir(cache, { recursive: true })
  const staged = await mkdtemp(join(cache, 'download-'))
  try {
    const flags = ['--prefix', staged, '--ignore-scripts', '--no-audit', '--no-fund']
    await promisify(execFile)('npm', ['install', ...flags, `${name}@${version}`], { cwd: staged })
    // Another test may have finished first, and then its copy serves.
    await rename(staged, dir).catch((error) => {
      if (!existsSync(path)) throw error
    })
    return path
  } finally {
    await rm(staged, { recursive: true, force: true })
  }
}
