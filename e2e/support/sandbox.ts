import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'

export type Files = Record<string, string | Uint8Array | null>

/** Writes files under `dir`; null deletes one, and text that starts with `#!` is made executable. */
export function writeFiles(dir: string, files: Files) {
  for (const [path, content] of Object.entries(files)) {
    const target = join(dir, path)
    if (content === null) {
      rmSync(target, { force: true, recursive: true })
      continue
    }
    mkdirSync(dirname(target), { recursive: true })
    writeFileSync(target, content, { mode: typeof content === 'string' && content.startsWith('#!') ? 0o755 : 0o644 })
  }
}

/** A scratch folder with its own home, git identity and Sheaf state, and an environment built from nothing. */
export function createSandbox() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'sheaf-test-')))
  const home = join(dir, 'home')
  const bin = join(dir, 'bin')
  writeFiles(home, {
    '.gitconfig': '[user]\n\tname = Sheaf Test\n\temail = test@example.invalid\n[init]\n\tdefaultBranch = main\n',
    '.npmrc': 'audit=false\nfund=false\nupdate-notifier=false\noffline=true\n',
  })
  mkdirSync(bin)
  // Links rather than their folders, so that no agent CLI installed beside them is on the PATH.
  const link = (name: string) =>
    execFileSync('sh', ['-c', 'ln -sf "$(command -v "$1")" "$2/$1"', 'sh', name, bin], { stdio: 'pipe' })
  for (const name of ['node', 'npm', 'npx', 'git']) link(name)
  const env: Record<string, string> = {
    PATH: `${bin}:/usr/bin:/bin`,
    HOME: home,
    SHELL: '/bin/sh',
    LANG: 'C.UTF-8',
    COLUMNS: '120',
    GIT_CONFIG_NOSYSTEM: '1',
    SHEAF_HOME: join(dir, 'state'),
    // A login shell would bring in this machine's /etc/profile, and with it any agent CLI installed here.
    SHEAF_LOGIN_ENV: '0',
  }
  const git = (cwd: string, ...args: string[]) =>
    execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28 }).trimEnd()
  const commit = (repo: string, files: Files, message = 'Change files') => {
    writeFiles(repo, files)
    git(repo, 'add', '-A')
    git(repo, 'commit', '-q', '--allow-empty', '-m', message)
    return git(repo, 'rev-parse', 'HEAD')
  }
  return {
    dir,
    home,
    /** First on the PATH. */
    bin,
    env,
    git,
    commit,
    /** Puts a program of this machine on the sandbox's PATH. */
    link,
    /** A repository with these files in its first commit. */
    repo(files: Files, name = 'repo') {
      const repo = join(dir, name)
      mkdirSync(repo, { recursive: true })
      git(repo, 'init', '-q')
      commit(repo, files, 'Start')
      return repo
    },
    remove: () => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }),
  }
}

export type Sandbox = ReturnType<typeof createSandbox>
