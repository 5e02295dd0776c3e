#!/usr/bin/env node
import { EXIT } from './cli/context'
import { runCli } from './cli/program'

// Should the event loop ever run dry before the command has finished, that must not look like success.
process.exitCode = EXIT.refused

// No top-level await: lazy chunks import from this one, and would wait for it for ever.
void runCli(process.argv.slice(2)).then(async (code) => {
  const flushed = [process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done)))
  await Promise.all(flushed)
  process.exit(code)
})
