import { test } from 'vitest'
import { expectRepairedBatch } from '../../support/agents/batch'

test.each(['claude', 'codex'])('%s repairs a failed check in the same conversation, and lands', (name) =>
  expectRepairedBatch(name, 2),
)
