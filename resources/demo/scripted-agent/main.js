import { callsLeft, search } from './files.js'
import { dim, pause, say } from './screen.js'
import { SCRIPTS } from './scripts.js'

say(dim('Scripted demo agent. No model is running.'))
const slice = process.env.SHEAF_SLICE
if (!Object.hasOwn(SCRIPTS, slice)) {
  say(`There is no script for the slice ${slice}.`)
  process.exit(1)
}
await pause(0.5)
if (callsLeft() > 0) await search()
await SCRIPTS[slice]()
say()
say(callsLeft() === 0 ? 'Every call now uses the logger.' : 'Some calls are left.')
