import { execFileSync } from 'node:child_process'
import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { PLATFORM, npmProgram } from '../../support/npm-programs'
import { type Files, type Sandbox, writeFiles } from '../../support/sandbox'
import { condaBin } from '../../support/services'
import { provide, sharedCache } from '../../support/toolchains'

// In each, `lib` defines old_twice, and `app` calls it with 21 and is tested for the answer.

export interface Fixture {
  files: Files
  /** Puts its tools on the PATH. */
  prepare?(sandbox: Sandbox): unknown
  /** Writes the lockfile. */
  lock?: string
  /** A failure there names neither package, so both agents are asked. */
  hasOneTest?: true
}

const json = JSON.stringify
const IGNORED = { '.gitignore': 'node_modules\ndist\n.nx\n.venv\n__pycache__\ntarget\nbuild\n.gradle\n.yarn\n.pnp.*\n' }

const fromNpm = (command: string, name: string, version: string, program: string) => async (sandbox: Sandbox) =>
  symlinkSync(await npmProgram({ name, version, program }), join(sandbox.bin, command))
const fromConda = (name: string, version: string) => (sandbox: Sandbox) =>
  symlinkSync(join(condaBin(`${name}=${version}`), name), join(sandbox.bin, name))

function workspace({ range = '*', root = {}, test = 'node --test', runner = 'node:test' } = {}): Files {
  const check = (path: string, call: string) =>
    `import assert from 'node:assert'\nimport { test } from '${runner}'\nimport * as it from '${path}'\n\ntest('doubles', () => assert.equal(it.${call}, 42))\n`
  const manifest = (name: string, more = {}) =>
    json({ name, version: '1.0.0', type: 'module', main: 'index.js', ...(test && { scripts: { test } }), ...more })
  return {
    ...IGNORED,
    'package.json': json({ name: 'shop', private: true, workspaces: ['packages/*'], ...root }),
    'packages/lib/package.json': manifest('lib'),
    'packages/lib/index.js': 'export const old_twice = (n) => n * 2\n',
    'packages/lib/index.test.js': check('./index.js', 'old_twice(21)'),
    'packages/app/package.json': manifest('app', range ? { dependencies: { lib: range } } : {}),
    'packages/app/index.js': "import { old_twice } from 'lib'\n\nexport const price = () => old_twice(21)\n",
    'packages/app/index.test.js': check('./index.js', 'price()'),
  }
}

const python = (manifest: (name: string, needs: string[]) => string): Files => ({
  ...IGNORED,
  'packages/lib/pyproject.toml': manifest('lib', []),
  'packages/lib/src/lib/__init__.py': 'def old_twice(n):\n    return n * 2\n',
  'packages/lib/tests/test_lib.py':
    'from lib import old_twice\n\n\ndef test_doubles():\n    assert old_twice(21) == 42\n',
  'packages/app/pyproject.toml': manifest('app', ['lib']),
  'packages/app/src/app/__init__.py': 'from lib import old_twice\n\n\ndef price():\n    return old_twice(21)\n',
  'packages/app/tests/test_app.py': 'from app import price\n\n\ndef test_price():\n    assert price() == 42\n',
})

const junit = (name: string, call: string) =>
  `package shop;\n\npublic class ${name} {\n  @org.junit.Test\n  public void doubles() {\n    org.junit.Assert.assertEquals(42, ${call});\n  }\n}\n`
const JAVA: Files = {
  ...IGNORED,
  'lib/src/main/java/shop/Lib.java':
    'package shop;\n\npublic class Lib {\n  public static int old_twice(int n) {\n    return n * 2;\n  }\n}\n',
  'lib/src/test/java/shop/LibTest.java': junit('LibTest', 'Lib.old_twice(21)'),
  'app/src/main/java/shop/App.java':
    'package shop;\n\npublic class App {\n  public static int price() {\n    return Lib.old_twice(21);\n  }\n}\n',
  'app/src/test/java/shop/AppTest.java': junit('AppTest', 'App.price()'),
}
const artifact = (group: string, name: string, version: string) =>
  `<groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version>`
const pom = (body: string) => `<project><modelVersion>4.0.0</modelVersion>${body}</project>\n`
const module = (name: string, more = '') =>
  pom(`<parent>${artifact('shop', 'shop', '1')}</parent><artifactId>${name}</artifactId>${more}`)

const crate = (name: string, more = '') => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n${more}`
const rustTest = (call: string) => `#[test]\nfn doubles() {\n    assert_eq!(${call}, 42);\n}\n`

const NPM_LOCK = 'npm install --package-lock-only --ignore-scripts'
const pnpm = fromNpm('pnpm', 'pnpm', '10.34.10', 'bin/pnpm.cjs')

export const FIXTURES: Record<string, Fixture> = {
  npm: { files: workspace(), lock: NPM_LOCK },
  'npm, with all tests at the root': {
    hasOneTest: true,
    files: {
      ...workspace({ test: '', root: { type: 'module', scripts: { test: 'node test.js' } } }),
      'packages/lib/index.test.js': null,
      'packages/app/index.test.js': null,
      'test.js': `import assert from 'node:assert'\nimport { test } from 'node:test'\nimport { price } from 'app'\n\ntest('price', () => assert.equal(price(), 42))\n`,
    },
    lock: NPM_LOCK,
  },
  'npm, whose install runs a package': {
    files: workspace({
      root: {
        scripts: {
          postinstall:
            'node packages/app/index.js && mkdir -p packages/app/dist && cp packages/app/index.js packages/app/dist',
        },
      },
    }),
    lock: NPM_LOCK,
  },
  pnpm: {
    files: { ...workspace({ range: 'workspace:*' }), 'pnpm-workspace.yaml': 'packages: [packages/*]\n' },
    prepare: pnpm,
    lock: 'pnpm install --lockfile-only',
  },
  'pnpm, with injected packages': {
    files: {
      ...workspace({ range: 'workspace:*' }),
      'pnpm-workspace.yaml': 'packages: [packages/*]\ninjectWorkspacePackages: true\ndedupeInjectedDeps: false\n',
    },
    prepare: pnpm,
    lock: 'pnpm install --lockfile-only',
  },
  'yarn 1': { files: workspace(), prepare: fromNpm('yarn', 'yarn', '1.22.22', 'bin/yarn.js'), lock: 'yarn install' },
  'yarn 4': {
    files: { ...workspace({ range: 'workspace:*' }), '.yarnrc.yml': 'enableTelemetry: false\n' },
    prepare: fromNpm('yarn', '@yarnpkg/cli-dist', '4.9.2', 'bin/yarn.js'),
    lock: 'yarn install',
  },
  bun: {
    files: workspace({ range: 'workspace:*', test: 'bun test', runner: 'bun:test' }),
    prepare: fromNpm('bun', `@oven/bun-${PLATFORM.replace('arm64', 'aarch64')}`, '1.3.1', 'bin/bun'),
    lock: 'bun install --lockfile-only',
  },
  Nx: {
    files: {
      ...workspace({ range: '', test: '', root: { devDependencies: { nx: '21.6.4' } } }),
      'nx.json': json({ targetDefaults: { test: { cache: true, inputs: ['default', '^default'] } } }),
      ...Object.fromEntries(
        ['lib', 'app'].map((name) => [
          `packages/${name}/project.json`,
          json({ name, targets: { test: { command: 'node --test', options: { cwd: '{projectRoot}' } } } }),
        ]),
      ),
    },
    prepare(sandbox) {
      writeFiles(sandbox.home, { '.npmrc': `audit=false\nfund=false\ncache=${sharedCache('npm')}\n` })
    },
    lock: NPM_LOCK,
  },
  uv: {
    files: {
      ...python(
        (name, needs) =>
          `[project]\nname = "${name}"\nversion = "1.0.0"\nrequires-python = ">=3.9"\ndependencies = ${json(needs)}\n[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n`,
      ),
      'pyproject.toml': `[dependency-groups]\ndev = ["pytest==8.4.2"]\n[tool.uv.workspace]\nmembers = ["packages/*"]\n[tool.uv.sources]\nlib = { workspace = true }\n`,
    },
    prepare(sandbox) {
      fromConda('uv', '0.12')(sandbox)
      Object.assign(sandbox.env, { UV_CACHE_DIR: sharedCache('uv'), UV_PYTHON_DOWNLOADS: 'never' })
    },
    lock: 'uv lock',
  },
  Poetry: {
    files: {
      ...python(
        (name, needs) =>
          `[tool.poetry]\nname = "${name}"\nversion = "1.0.0"\n[tool.poetry.dependencies]\npython = ">=3.9"\n${needs.map((other) => `${other} = { path = "../${other}", develop = true }\n`).join('')}[build-system]\nrequires = ["poetry-core"]\nbuild-backend = "poetry.core.masonry.api"\n`,
      ),
      'pyproject.toml': `[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = ">=3.9"\npytest = "8.4.2"\nlib = { path = "packages/lib", develop = true }\napp = { path = "packages/app", develop = true }\n`,
    },
    prepare(sandbox) {
      fromConda('poetry', '2')(sandbox)
      Object.assign(sandbox.env, { POETRY_CACHE_DIR: sharedCache('poetry'), POETRY_KEYRING_ENABLED: 'false' })
    },
    lock: 'poetry lock',
  },
  Cargo: {
    files: {
      ...IGNORED,
      'Cargo.toml': '[workspace]\nmembers = ["lib", "app"]\nresolver = "2"\n',
      'lib/Cargo.toml': crate('lib'),
      'lib/src/lib.rs': 'pub fn old_twice(n: i32) -> i32 {\n    n * 2\n}\n',
      'lib/tests/it.rs': rustTest('lib::old_twice(21)'),
      'app/Cargo.toml': crate('app', '[dependencies]\nlib = { path = "../lib" }\n'),
      'app/src/lib.rs': 'pub fn price() -> i32 {\n    lib::old_twice(21)\n}\n',
      'app/tests/it.rs': rustTest('app::price()'),
    },
    prepare: (sandbox) => provide(sandbox, 'rust'),
    lock: 'cargo generate-lockfile',
  },
  Maven: {
    files: {
      ...JAVA,
      'pom.xml': pom(
        `${artifact('shop', 'shop', '1')}<packaging>pom</packaging><modules><module>lib</module><module>app</module></modules>
        <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
        <dependencies><dependency>${artifact('junit', 'junit', '4.13.2')}<scope>test</scope></dependency></dependencies>`,
      ),
      'lib/pom.xml': module('lib'),
      'app/pom.xml': module(
        'app',
        `<dependencies><dependency>${artifact('shop', 'lib', '1')}</dependency></dependencies>`,
      ),
    },
    prepare(sandbox) {
      provide(sandbox, 'java')
      sandbox.link('mvn')
      sandbox.env.MAVEN_OPTS = `-Dmaven.repo.local=${sharedCache('maven')} -XX:TieredStopAtLevel=1`
    },
    // Two Mavens that fill one repository at once can spoil it.
    lock: 'mvn -q -B test',
  },
  Gradle: {
    files: {
      ...JAVA,
      'settings.gradle': "rootProject.name = 'shop'\ninclude 'lib', 'app'\n",
      'gradle.properties': 'org.gradle.jvmargs=-XX:TieredStopAtLevel=1\n',
      'build.gradle': `subprojects {\n  apply plugin: 'java'\n  repositories { mavenCentral() }\n  dependencies { testImplementation 'junit:junit:4.13.2' }\n}\n`,
      'app/build.gradle': "dependencies { implementation project(':lib') }\n",
    },
    prepare(sandbox) {
      provide(sandbox, 'java')
      fromConda('gradle', '8')(sandbox)
      sandbox.env.GRADLE_USER_HOME = sharedCache('gradle')
    },
    lock: 'gradle -q --no-daemon test',
  },
}

/** What lets a tool reach its registry from this machine. */
const NETWORK =
  /^(SSL_CERT_(FILE|DIR)|REQUESTS_CA_BUNDLE|NODE_EXTRA_CA_CERTS|(https?|no)_proxy|npm_config_registry|UV_(DEFAULT_)?INDEX\w*)$/i

export async function repositoryOf(sandbox: Sandbox, { files, prepare, lock = 'true' }: Fixture) {
  Object.assign(sandbox.env, Object.fromEntries(Object.entries(process.env).filter(([name]) => NETWORK.test(name))))
  await prepare?.(sandbox)
  const repo = sandbox.repo(files)
  execFileSync('sh', ['-c', lock], { cwd: repo, env: sandbox.env, stdio: 'pipe' })
  sandbox.commit(repo, {}, 'Lock')
  sandbox.git(repo, 'clean', '-qfdx')
  return repo
}
