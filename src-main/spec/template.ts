export const SPEC_TEMPLATE = String.raw`---
# Every setting is optional. "sheaf plan" shows what they come to, and runs nothing.

# A regular expression for what must disappear. Packages with no match get no slice.
# find: 'console\.log\('
# exclude: ['**/scripts/**']

# Who makes the change: claude, codex, gemini or opencode. The default is the first one installed.
# agent: claude

# Test commands are detected. Set this only if the plan shows the wrong ones.
# verify: cd {dir} && npm test

# Pause the run when it has spent this much.
# budget: { usd: 20 }

# Settings for single slices, by the ids in the plan.
# slices:
#   billing: { candidates: 3, notes: Never log card numbers. }
#   legacy: { skip: true }
---

# Name of the change

Say what to change and why. Every agent gets this text, and works on one slice of the repository.

## Before and after

Show a short example of the code as it is, and as it should be.

## Leave alone

List what must not change, and the mistakes that are easy to make.
`
