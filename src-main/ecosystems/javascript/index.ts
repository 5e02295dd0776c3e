import { posix } from 'node:path'
import type { Ecosystem } from '../ecosystem'
import { readOutput } from './output'
import { testScriptChanges } from './scripts'
import { suspects, syntax } from './patterns'

const LOCAL_IMPORT = /(?:from|import|require|mock)\s{0,3}\(?\s{0,3}['"](\.{1,2}\/[^'"\n]*|[@~]\/[^'"\n]*)['"]/g

export const javascript: Ecosystem = {
  name: 'javascript',
  files: {
    source: /\.[cm]?[jt]sx?$/,
    manifest: /(^|\/)(package\.json|pnpm-workspace\.yaml|\.npmrc|\.yarnrc(\.yml)?)$/,
    lockfile: /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$/,
    test: /[._-](test|spec)s?\.[cm]?[jt]sx?$|(^|\/)test(-[^/]*)?\.[cm]?[jt]sx?$/,
  },
  tools: ['node', 'npm', 'npx', 'pnpm', 'yarn', 'bun'],
  // Nx finds its cache through a database in the workspace, so each slot keeps both. The hashes beside that go by file times.
  folders: {
    installed: ['node_modules', '**/.nx/cache', '**/.nx/workspace-data/*.db*'],
    byProducts: ['.turbo', '.nx'],
  },
  toolCaches: [{ variable: 'TURBO_CACHE_DIR', isUsedBy: /\b(turbo|lerna|p?npm|yarn|bun)\b/ }],
  downloads: ['npm_config_cache', 'PNPM_HOME', 'COREPACK_HOME', 'YARN_GLOBAL_FOLDER', 'BUN_INSTALL_CACHE_DIR'].map(
    (variable) => ({ variable }),
  ),
  keepsBuilds: ({ command }) => !/\bnx run\b/.test(command),
  // Both would share a cache among all worktrees, in the user's checkout, and with a server.
  slotEnv: (env) => ({
    ...env,
    TURBO_CACHE_DIR: '.turbo/cache',
    TURBO_CACHE: 'local:rw',
    NX_CACHE_DIRECTORY: '.nx/cache',
    NX_WORKSPACE_DATA_DIRECTORY: '.nx/workspace-data',
    NX_DAEMON: 'false',
    NX_NO_CLOUD: 'true',
  }),
  projects: async (tree, warnings) => (await import('./projects')).javascriptProjects(tree, warnings),
  imports: (path, text) =>
    [...text.matchAll(LOCAL_IMPORT)].map(([, target = '']) =>
      target.startsWith('.') ? posix.join(posix.dirname(path), target) : `src${target.slice(1)}`,
    ),
  readOutput,
  syntax,
  suspects,
  testScriptChanges,
  probe: async (setting) => (await import('./probe')).probe(setting),
}
