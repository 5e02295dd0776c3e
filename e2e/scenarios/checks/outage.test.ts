import { expect, test } from 'vitest'
import { writeFiles } from '../../support/sandbox'
import { EDIT, shellBatch } from '../../support/shell-batch'

test('an install that breaks for reasons of its own costs no repair, and Retry only checks again', async () => {
  const batch = shellBatch({ agent: `${EDIT}; touch "$MARKS/outage"`, spec: { setup: undefined } })
  // Built output makes every check install anew.
  const npm = '#!/bin/sh\n[ ! -e "$MARKS/outage" ] || { echo "network is unreachable"; exit 1; }\nmkdir -p dist\n'
  writeFiles(batch.sandbox.dir, { 'first/npm': npm })
  batch.sandbox.env.PATH = `${batch.sandbox.dir}/first:${batch.sandbox.env.PATH}`
  const attempts = [{ role: 'implement', verdict: 'could-not-run' }]
  expect((await batch.run()).json.slices).toMatchObject([{ state: 'needs-you', attempts }])

  writeFiles(batch.marks, { outage: null })
  await batch.sheaf('retry', 'a')
  expect((await batch.sheaf('resume', '--json')).json.slices).toMatchObject([
    { state: 'landed', attempts: [{ verdict: 'passed' }] },
  ])
})
