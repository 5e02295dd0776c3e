import { execSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { npmPackage, planner } from '../../../e2e/support/planning'

const json = JSON.stringify
const bare = (dir, manifest = {}) => npmPackage(dir, { scripts: {}, ...manifest })

test.each([
  ['npm', { 'package-lock.json': '{}' }, 'npm ci --no-audit --no-fund', 'npm test'],
  ['yarn 1', { 'yarn.lock': '' }, 'yarn install --frozen-lockfile', 'yarn test'],
  ['yarn 4', { 'yarn.lock': '', '.yarnrc.yml': '' }, 'yarn install --immutable', 'yarn test'],
  ['bun', { 'bun.lock': '' }, 'bun install --frozen-lockfile', 'bun run test'],
  [
    'pnpm',
    { 'pnpm-lock.yaml': '', 'pnpm-workspace.yaml': 'packages: [p/*]' },
    'pnpm install --frozen-lockfile',
    'pnpm test',
  ],
])('%s gets its own commands', async (_name, files, setup, verify) => {
  const { plan } = await planner({
    ...files,
    'package.json': `\uFEFF${json({ workspaces: { packages: ['./p/*/'] } })}`,
    ...npmPackage('p/a'),
  })
  expect(await plan()).toMatchObject({
    setup,
    slices: [{ verify: `cd p/a && ${verify}` }],
    lockfiles: [{ path: Object.keys(files)[0] }],
  })
})

test('an edge is what the package manager would link', async () => {
  const files = {
    'package.json': json({ workspaces: ['p/*', '!p/out'] }),
    ...npmPackage('p/lib', { name: '@s/real' }),
    ...npmPackage('p/out'),
    ...npmPackage('p/fits', { dependencies: { '@s/real': '^1.0.0' } }),
    ...npmPackage('p/published', { dependencies: { '@s/real': '^0.9.0' } }),
    ...npmPackage('p/alias', { peerDependencies: { other: 'workspace:@s/real@*' } }),
    ...npmPackage('p/path', { devDependencies: { other: 'file:../lib' } }),
  }
  const linked = { 'p/alias': ['p/lib'], 'p/fits': ['p/lib'], 'p/lib': [], 'p/path': ['p/lib'], 'p/published': [] }
  expect((await (await planner(files)).plan()).edges).toEqual(linked)
  const pnpm = { 'pnpm-workspace.yaml': "packages: ['p/*', '!p/out']", 'pnpm-lock.yaml': "lockfileVersion: '9.0'" }
  expect((await (await planner({ ...files, ...pnpm })).plan()).edges).toEqual({ ...linked, 'p/fits': [] })
})

test.each([
  [
    'cross-env TZ=UTC jest --coverage -c jest.json',
    'TZ=UTC npx --no-install jest p/net/ test/net.test.js -c jest.json',
  ],
  ['npm run lint && npm run unit', 'npx --no-install vitest run p/net/ test/net.test.js'],
  [
    "mocha -r setup.js 'p/*/test/**/*.js' test",
    "npx --no-install mocha 'p/net/test/**/*.js' test/net.test.js -r setup.js",
  ],
  ['node --test', 'node --test p/net/test/index.test.js test/net.test.js'],
])('one runner at the root serves every package: %s', async (script, verify) => {
  const { plan } = await planner({
    'package.json': json({ workspaces: ['p/*'], scripts: { test: script, lint: 'eslint .', unit: 'vitest' } }),
    ...bare('p/net'),
    ...bare('p/net-tcp'),
    'p/empty/package.json': '{}',
    'test/net.test.js': '',
  })
  const { slice, suite } = await plan()
  expect(slice.net).toMatchObject({ verify, paths: ['p/net/**', 'test/net.test.js'] })
  expect([slice.empty.verify, suite]).toEqual([null, 'npm test'])
})

test('a script that runs no tests is no test command', async () => {
  const scripts = ['echo "Error: no test specified" && exit 1', 'exit 0', 'jest --watch']
  const { plan } = await planner({
    'package.json': json({ workspaces: ['p/*'] }),
    ...Object.assign({}, ...scripts.map((script, at) => npmPackage(`p/${at}`, { scripts: { test: script } }))),
    'p/none/package.json': json({ scripts: { test: 'jest --passWithNoTests' } }),
    'p/broken/package.json': '{',
  })
  const { slices, suite, warned } = await plan()
  expect([suite, ...slices.map(({ verify }) => verify)]).toEqual(Array(6).fill(null))
  expect(warned('bad-manifest')[0].message).toContain('p/broken/package.json')
})

test('dependencies are built first, and the suite fails when one package does', async () => {
  const scripts = (name, test) => ({ scripts: { build: `printf ${name} >> ../../built`, test } })
  const { plan, repo, sandbox } = await planner({
    'package.json': json({ workspaces: ['p/*'] }),
    ...npmPackage('p/a', { ...scripts('a', 'node -e "process.exit(1)"'), dependencies: { z: '*' } }),
    ...npmPackage('p/z z', { ...scripts('z', 'node --test'), name: 'z' }),
  })
  const { slice, suite } = await plan()
  const run = (command) => execSync(command, { cwd: repo.root, env: sandbox.env, stdio: 'pipe' }).toString()
  run(slice.a.build)
  expect(run('cat built')).toBe('za')
  expect(() => run(suite)).toThrow('Command failed')
})

test('tests under another name are found behind an alias or a chain, and a root alias for all of them is the whole suite', async () => {
  const { plan } = await planner({
    'package.json': json({
      workspaces: ['p/*'],
      scripts: { test: 'npm run test:ci', 'test:ci': 'nx run-many --targets=test:lib' },
    }),
    ...npmPackage('p/plain', { scripts: { 'test:eslint': 'eslint .', 'test:types': 'tsc', 'test:lib': 'vitest' } }),
    ...npmPackage('p/chain', { scripts: { 'test:lib': 'vitest && vitest --config ssr.ts' } }),
    ...npmPackage('p/alias', { scripts: { 'test:lib': 'npm run test:lib:3', 'test:lib:3': 'switch 3 && vitest' } }),
  })
  const { slices, suite } = await plan()
  expect(slices.map(({ verify }) => verify)).toEqual(
    ['alias', 'chain', 'plain'].map((name) => `cd p/${name} && npm run test:lib`),
  )
  expect(suite).toBe('npm test')
  expect(slices[2].lint).toMatch(/test:eslint.*test:types/)
})
