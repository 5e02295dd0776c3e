import { type GitPlace, gitFields } from '../git/runner'
import type { Env } from '../system/paths'

/** A transport that does not exist, so git's own error names the cause. */
const NOWHERE = 'url.sheaf-blocks-pushing::'

/** Variables that make `git push` fail for an agent. They stop accidents: an agent can unset them. */
export async function pushGuardEnv(repo: GitPlace): Promise<Env> {
  const settings = await gitFields(repo, ['config', '-z', '--get-regexp', '^remote\\..*\\.(push)?url$'], {
    expect: [1],
  })
  const remotes = settings.map((setting) => {
    const [, name = '', kind, url = ''] = /^remote\.(.*)\.(url|pushurl)\n(.*)$/s.exec(setting) ?? []
    return { name, kind, url }
  })
  // The empty prefix matches every URL, but a longer rule of the user's wins over it, and a `pushurl` ignores it.
  const rules: [string, string][] = [[`${NOWHERE}.pushInsteadOf`, '']]
  for (const { name, kind, url } of remotes) {
    if (kind === 'pushurl') rules.push([`${NOWHERE}.insteadOf`, url])
    else rules.push([`${NOWHERE}.pushInsteadOf`, url], [`remote.${name}.receivepack`, 'false'])
  }
  const first = Number(repo.env.GIT_CONFIG_COUNT) || 0
  const env: Env = { GIT_CONFIG_COUNT: String(first + rules.length) }
  rules.forEach(([key, value], index) => {
    env[`GIT_CONFIG_KEY_${first + index}`] = key
    env[`GIT_CONFIG_VALUE_${first + index}`] = value
  })
  return env
}
