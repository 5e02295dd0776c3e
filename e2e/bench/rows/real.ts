import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, readFileSync, statfsSync, symlinkSync, writeFileSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { distinctSteps, lineOf, ofKind } from '../../../src-main/contract/steps'
import { agentAtWork } from '../../../src-main/core/run/lookup'
import { readRun } from '../../../src-main/engine/store'
import { openRepo } from '../../../src-main/git/repository'
import { planFromFile } from '../../../src-main/planning/plan'
import { sheaf } from '../../support/cli'
import type { Sandbox } from '../../support/sandbox'
import { inSandbox, secondsFor } from '../batch'
import { type Figure, type Options, repeat } from '../figures'

/** Your own variables, since the repository's tools need their registries and caches. */
const ownEnv = (sandbox: Sandbox) =>
  ({ ...process.env, SHEAF_HOME: sandbox.env.SHEAF_HOME, SHEAF_LOGIN_ENV: '0' }) as Record<string, string>

async function cloned(sandbox: Sandbox, { repo = '', spec = '' }: Options, name: string, more = '') {
  const dir = join(sandbox.dir, name)
  sandbox.git(sandbox.dir, 'clone', '-q', resolve(repo), dir)
  for (const [key, value] of Object.entries({ name: 'Bench', email: 'bench@example.invalid' }))
    sandbox.git(dir, 'config', `user.${key}`, value)
  writeFileSync(join(dir, 'refactor.md'), readFileSync(spec, 'utf8').replace('---\n', `---\n${more}`))
  return { dir, plan: await planFromFile(await openRepo(dir, ownEnv(sandbox)), 'refactor.md') }
}

/** The same edit, one install, one build of what changed and one run of the suite. */
async function plainWay(sandbox: Sandbox, options: Options) {
  const { dir, plan } = await cloned(sandbox, options, 'plain')
  const sh = (line: string, env = {}) =>
    spawnSync('sh', ['-c', line], { cwd: dir, env: { ...ownEnv(sandbox), CI: 'true', ...env }, stdio: 'ignore' })
  const list = join(sandbox.dir, 'files')
  const plain = await secondsFor(() => {
    for (const step of plan.setup) sh(lineOf(step))
    for (const slice of plan.slices) {
      const [agent] = slice.agents
      const codemods = ofKind(slice.steps, 'codemod').map(lineOf)
      if (codemods.length === 0 && !(agent && 'command' in agent))
        throw new Error('The spec needs a `codemod` or a `command` agent.')
      writeFileSync(list, slice.matching.map((path) => `${path}\n`).join(''))
      const variables = { SHEAF_SLICE: slice.id, SHEAF_DIR: slice.dir, SHEAF_FILES: list }
      for (const line of codemods.length > 0 ? codemods : [agentAtWork(agent, slice).command]) sh(line, variables)
    }
    const builds = plan.slices.flatMap(({ steps }) => ofKind(steps, 'build'))
    for (const step of distinctSteps([...builds, ...plan.suite])) sh(lineOf(step))
  })
  return { plain }
}

/** `caches` holds what Sheaf keeps from run to run, as the plain way has your own build caches. */
async function withSheaf(sandbox: Sandbox, options: Options, caches: string, more = '') {
  mkdirSync(sandbox.env.SHEAF_HOME)
  symlinkSync(caches, join(sandbox.env.SHEAF_HOME, 'caches'))
  const { dir, plan } = await cloned(sandbox, options, 'sheaf', more)
  const free = () => statfsSync(dir).bavail * statfsSync(dir).bsize
  execFileSync('sync')
  const [atFirst, startedAt] = [free(), Date.now()]
  let least = atFirst
  const watching = setInterval(() => (least = Math.min(least, free())), 200)
  const { json } = await sheaf({ ...sandbox, env: ownEnv(sandbox) }, dir, ['run', '--yes', '--json'])
  const seconds = (Date.now() - startedAt) / 1000
  clearInterval(watching)
  const odd = json.slices?.filter(({ state }) => state !== 'landed') ?? [json.error]
  if (odd.length > 0 || json.suite === 'failed') console.error('Not all of it landed:', odd, json.suite)
  const log = readFileSync(join(sandbox.env.SHEAF_HOME, 'sheaf.log'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  const runsOf = (steps) =>
    log.filter(({ event, line }) => event === 'step' && steps.some((step) => lineOf(step) === line)).length
  const first = log.find(({ event, name }) => event === 'agent-started' || (event === 'step' && name === 'agent'))
  const [{ attempts }] = readRun(await openRepo(dir, ownEnv(sandbox)), null).view.slices
  const tests = attempts.at(-1).checks.filter(({ name }) => name === 'verify')
  return {
    seconds,
    tests: tests.reduce((sum, { durationMs }) => sum + durationMs / 1000, 0),
    installs: runsOf(plan.setup),
    builds: runsOf(
      ofKind([plan.suite, ...[...plan.slices, ...plan.packages].map(({ steps }) => steps)].flat(), 'build'),
    ),
    disk: (atFirst - least) / 1e6,
    toAgent: (Date.parse(first.time) - startedAt) / 1000,
    isCodemod: Number(ofKind(plan.slices[0].steps, 'codemod').length > 0),
  }
}

export async function real(options: Options): Promise<Figure[]> {
  if (!options.repo || !options.spec) throw new Error('Give --repo and --spec.')
  // Once unmeasured, so that neither way pays for filling the caches.
  await inSandbox((sandbox) => plainWay(sandbox, options))
  const all = await inSandbox(async ({ dir: caches }) => {
    await inSandbox((sandbox) => withSheaf(sandbox, options, caches))
    return repeat(options, async () => ({
      ...(await inSandbox((sandbox) => plainWay(sandbox, options))),
      ...(await inSandbox((sandbox) => withSheaf(sandbox, options, caches))),
      plainTests: (await inSandbox((sandbox) => withSheaf(sandbox, options, caches, 'coverage: false\n'))).tests,
    }))
  })
  const measure = (what: string) => `${basename(resolve(options.repo ?? ''))}, ${what}`
  return [
    {
      measure: measure('start to exit'),
      unit: 's',
      samples: all.seconds,
      baseline: { name: 'the plain way', samples: all.plain },
      target: { times: all.isCodemod[0] ? 2 : 4 },
    },
    {
      measure: measure("a slice's tests, with coverage"),
      unit: 's',
      samples: all.tests,
      baseline: { name: 'without', samples: all.plainTests },
      target: { times: 1.33 },
    },
    { measure: measure('installs'), unit: '', samples: all.installs },
    { measure: measure('builds'), unit: '', samples: all.builds },
    { measure: measure('peak disk'), unit: 'MB', samples: all.disk },
    { measure: measure('to the first agent or codemod'), unit: 's', samples: all.toAgent },
  ]
}
