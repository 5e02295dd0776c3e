import { expect, test } from 'vitest'
import { sheaf } from '../../support/cli'
import { writeFiles } from '../../support/sandbox'
import { RENAME, everythingIn, threePackages } from '../../support/three-packages'

const spec = (text: string | null) => ({ 'refactor.md': text })

test.each([
  { what: 'no repository', files: { '.git': null }, says: /not inside a git repository.*\nNext: .*git init/ },
  { what: 'no spec', files: spec(null), says: /no spec at .*refactor\.md.*\nNext: .*sheaf init/ },
  { what: 'broken front matter', files: spec('---\nfind: [OLD\n---\n# Rename\n'), says: /refactor\.md.*\d.*\nNext: / },
  { what: 'an unknown key', files: spec('---\nwokers: 2\n---\n# Rename\n'), says: /wokers.*\nNext: .*workers/ },
  { what: 'no agent installed', files: spec('# Rename\nDo it.\n'), says: /agent.*\nNext: .*[Ii]nstall/ },
  {
    what: 'an agent that is not installed',
    files: spec('---\nagent: codex\n---\n# Rename\nDo it.\n'),
    says: /codex.*\nNext: /,
  },
  { what: 'no git identity', files: { '../home/.gitconfig': '' }, says: /Next: .*git config.*user\.email/ },
  { what: 'no approval', args: ['run'], says: /needs your approval.*\nNext: .*--yes/ },
  {
    what: 'an unknown option',
    args: ['run', '--yse'],
    says: /Unknown option '--yse'.*--yes.*\nNext: .*sheaf run --help/,
  },
  { what: 'no run to read', args: ['status'], says: /no run.*\nNext: .*sheaf run/i },
  { what: 'no run to resume', args: ['resume'], says: /no run.*\nNext: .*sheaf run/i },
  { what: 'a budget that is no number', args: ['resume', '--budget-usd', '1,50'], says: /number above 0.*\nNext: / },
])('$what gets the cause, the next step and exit code 2, and nothing is written', async ({ files, args, says }) => {
  const { sandbox, repo } = threePackages(RENAME)
  writeFiles(repo, files ?? {})
  const before = everythingIn(sandbox.dir)
  const { code, json, stderr } = await sheaf(sandbox, repo, [...(args ?? ['run', '--yes']), '--json'])
  expect(code).toBe(2)
  expect(stderr).toMatch(says)
  expect(stderr).not.toMatch(/^\s+at /m)
  expect(json).toEqual({ error: { code: expect.any(String), message: expect.any(String), hint: expect.any(String) } })
  expect(json.error.code).not.toBe('unexpected')
  expect(stderr).toContain(`Error: ${json.error.message}\nNext: ${json.error.hint}`)
  expect(everythingIn(sandbox.dir)).toEqual(before)
})
