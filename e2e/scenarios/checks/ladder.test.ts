import { expect, test } from 'vitest'
import { writeFiles } from '../../support/sandbox'
import { QUICK_TEST, cases, independent, testedBatch } from '../../support/tested-batch'

test('each rung gets the real failure, and after the last a person does', async () => {
  const batch = testedBatch({
    packages: independent('repair', 'widen', 'replan', 'person'),
    spec: { repair: undefined },
    files: { 'shared/rate.js': 'module.exports = 0\n' },
    agent: cases(
      {
        'widen:widen': `echo 'module.exports = 2' >shared/rate.js; edit "$src" "s|n - n|n * require('../../shared/rate.js')|"`,
        'replan:replan': 'grep -q oldDouble "$src"; convert',
        'repair:repair': 'mend',
        '*': 'convert; spoil; if grep -q "Add them" "$SHEAF_PROMPT_FILE"; then mend; fi',
      },
      '$SHEAF_SLICE:$SHEAF_ROLE',
    ),
  })
  const { code, states } = await batch.run()
  expect(states).toEqual({ repair: 'landed', widen: 'landed', replan: 'landed', person: 'needs-you' })
  expect(code).toBe(1)
  const rungs = ['implement', 'retry', 'repair', 'widen', 'replan']
  expect(['repair', 'widen', 'replan', 'person'].map(batch.turns)).toEqual([3, 4, 5, 5].map((n) => rungs.slice(0, n)))
  for (const rung of rungs.slice(1)) {
    expect(batch.note(`person.${rung}`), rung).toMatch(/doubles[^]*0 == 4/)
    expect(batch.note(`person.${rung}`), rung).toContain('Call it `double`')
  }
  expect(batch.note('person.repair')).toContain('+const double = (n) => n - n')
  expect(batch.landed('shared/rate.js')).toBe('module.exports = 2')

  await batch.cli('retry', 'person', '--note', 'Add them, do not subtract.')
  expect((await batch.resume()).code).toBe(0)
})

test('widen may not take the files of a slice that is unfinished, nor break a package that has none', async () => {
  const batch = testedBatch({
    packages: { taker: [], later: ['taker'], breaker: [], settled: [] },
    spec: { repair: ['widen'] },
    files: { 'packages/settled/index.js': 'exports.price = (n) => n + n\n' },
    agent: `convert; [ $SHEAF_ROLE = widen ] || exit 1\n${cases({
      taker: 'echo >>packages/later/index.js',
      breaker: 'src=packages/settled/index.js; spoil',
    })}`,
  })
  const { reasons } = await batch.run()
  expect(reasons.taker).toContain('packages/later/index.js')
  expect(reasons.breaker).toMatch(/settled.*doubles/)
  expect(batch.changed()).toEqual([])
})

test('a codemod that passes starts no agent, and one that does not spends no rung', async () => {
  const batch = testedBatch({
    packages: independent('easy', 'hard'),
    spec: { codemod: 'codemod {dir}/index.js', verify: QUICK_TEST },
    files: { 'packages/hard/other.js': '// oldDouble\n' },
    agent: `grep -q 'double(n)' "$src"; edit $SHEAF_DIR/other.js s/oldDouble/double/`,
  })
  writeFiles(batch.sandbox.bin, { codemod: '#!/bin/sh\nsed s/oldDouble/double/ "$1" >"$1.new" && mv "$1.new" "$1"\n' })
  const { code, slices } = await batch.run()
  expect(slices.easy.attempts).toEqual([{ role: 'codemod', verdict: 'passed' }])
  expect(slices.hard.attempts).toEqual([
    { role: 'codemod', verdict: 'failed' },
    { role: 'implement', verdict: 'passed' },
  ])
  expect(batch.note('turns')).toBe('hard implement\n')
  expect(code).toBe(0)
})

test('the critic sees only what passed, its reason reaches the agent, and its edits are discarded', async () => {
  const batch = testedBatch({
    packages: independent('sloppy', 'broken'),
    spec: { verify: QUICK_TEST, critic: { command: 'agent' }, repair: ['retry'] },
    agent: cases(
      {
        '*:critic': `echo meddled >>"$src"; if grep -q '^+// HACK' "$SHEAF_PROMPT_FILE"; then echo 'Remove the hack.'; exit 1; fi`,
        'sloppy:implement': 'convert; echo "// HACK" >>"$src"',
        'sloppy:retry': 'edit "$src" /HACK/d',
        '*': 'convert; spoil',
      },
      '$SHEAF_SLICE:$SHEAF_ROLE',
    ),
  })
  const { slices } = await batch.run()
  expect(batch.turns('sloppy')).toEqual(['implement', 'critic', 'retry', 'critic'])
  expect(batch.turns('broken')).toEqual(['implement', 'retry'])
  expect(slices.sloppy.attempts).toHaveLength(2)
  expect(batch.note('sloppy.retry')).toContain('Remove the hack.')
  expect(batch.landed('packages/sloppy/index.js')).not.toMatch(/HACK|meddled/)
})

test('two attempts that leave only the same matches go to a person, who is offered exclude', async () => {
  const batch = testedBatch({
    packages: independent('a'),
    files: { 'packages/a/history.txt': 'oldDouble came in 1.0\n' },
    spec: { repair: undefined, verify: QUICK_TEST },
  })
  expect((await batch.run()).reasons.a).toMatch(/history.txt.*`exclude`/)
  expect(batch.turns('a')).toEqual(['implement', 'retry'])
})
