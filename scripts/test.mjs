import { installAndBuild, run, say } from './project.mjs'
import { FOR_TESTS, provideSystemPackages } from './system-packages.mjs'

const advice = provideSystemPackages(FOR_TESTS)
if (advice) say(advice)
installAndBuild()

const env = { SHEAF_TEST_BUILT: '1' }
const outcome = (code) => (code === 0 ? 'passed' : 'FAILED')

// Also where there is a display: the tests need the keyboard focus and a notification daemon to themselves.
const playwright = ['scripts/desktop.sh', 'npx', 'playwright', 'test', '--grep-invert', '@slow']

const results = {
  'Unit and CLI tests': outcome(run('npx', ['vitest', 'run'], { env })),
  'Electron tests': advice ? `NOT RUN. ${advice}` : outcome(run('sh', playwright, { env })),
}
say('')
for (const [name, result] of Object.entries(results)) say(`${name}: ${result}`)
process.exit(Object.values(results).every((result) => result === 'passed') ? 0 : 1)
