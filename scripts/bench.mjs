import { fail, installAndBuild, run } from './project.mjs'
import { FOR_DESKTOP, provideSystemPackages } from './system-packages.mjs'

if (process.platform !== 'linux') fail('The benchmarks read /proc, which only Linux has.', 'Run them on Linux.')
const advice = provideSystemPackages(FOR_DESKTOP)
if (advice) fail('The benchmarks need a virtual desktop.', advice)
installAndBuild()
process.exit(run('sh', ['scripts/desktop.sh', 'npx', 'jiti', 'e2e/bench/run.ts', ...process.argv.slice(2)]))
