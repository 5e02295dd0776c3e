import { mkdirSync, realpathSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { shellQuote } from '../core/shell'
import type { Repo } from '../git/repository'
import type { Env } from '../system/paths'
import { findProgram } from './detect'

const REFUSAL =
  'git stash is off here: the stash is shared with other agents and with the person in charge. ' +
  'Use `git diff >file` and `git apply`, or read old files with `git show HEAD:path`.'

const SCRIPT = String.raw`
# Whether git's first $1 arguments lead to the guarded repository. Tests may use the stash of another.
guarded() {
  left=$1; shift
  for word do shift; [ $((left -= 1)) -lt 0 ] || set -- "$@" "$word"; done
  [ "$("$git" "$@" rev-parse --path-format=absolute --git-common-dir 2>/dev/null)" = "$shared" ]
}
options=0 value= command= action=
for word do
  if [ -n "$command" ]; then action=$word; break; fi
  case $value$word in
    -C | -c | --git-dir | --work-tree | --namespace) value=- ;;
    -*) value= ;;
    *) command=$word; continue ;;
  esac
  options=$((options + 1))
done
case "$command $action" in
  'stash list' | 'stash show' | 'stash create') ;;
  'stash '*) if guarded "$options" "$@"; then printf '%s\n' "$refusal" >&2; exit 1; fi ;;
esac
exec "$git" "$@"
`

/** Worktrees share one stash, so an agent's pop could take the user's entry or another agent's. Gives a PATH whose git refuses. */
export function stashGuardEnv(repo: Repo, dir: string): Env {
  const git = findProgram(repo.env, 'git')
  if (!git || dir.includes(':')) return {}
  const values = Object.entries({ git, shared: realpathSync(repo.commonDir), refusal: REFUSAL })
  const head = values.map(([name, value]) => `${name}=${shellQuote(value)}\n`).join('')
  mkdirSync(dir, { recursive: true })
  writeFileSync(join(dir, 'git'), `#!/bin/sh\n${head}${SCRIPT}`, { mode: 0o700 })
  return { PATH: `${dir}:${repo.env.PATH}` }
}
