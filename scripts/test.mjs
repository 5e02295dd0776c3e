import { installAndBuild, run, say } from './project.mjs'
import { FOR_TESTS, provideSystemPackages } from './system-packages.mjs'

const advice = provideSystemPackages(FOR_TESTS)
if (advice) say(advice)
installAndBuild()

const env = { SHEAF_TEST_BUILT: '1' }
const outcome = (code) => (code === 0 ? 'passed' : 'FAILED')

function electronTests() {
  const playwright = ['npx', 'playwright', 'test', '--pass-with-no-tests']
  // Also where there is a display: the tests need the keyboard focus and a notification daemon to themselves.
  const [program, ...args] = process.platform === 'linux' ? ['sh', 'scripts/desktop.sh', ...playwright] : playwright
  return outcome(run(program, args, { env }))
}

const results = {
  'Unit and CLI tests': outcome(run('npx', ['vitest', 'run'], { env })),
  'Electron tests': advice ? `NOT RUN. ${advice}` : electronTests(),
}
say('')
for (const [name, result] of Object.entries(results)) say(`${name}: ${result}`)
process.exit(Object.values(results).every((result) => result === 'passed') ? 0 : 1)
