import { expect, test } from 'vitest'
import { planner } from '../../../e2e/support/planning'

const planOf = async (files) => (await planner(files)).plan()

test('uv: a virtual root, a cycle through an extra, and tests at the root', async () => {
  const { edges, slice, ids, setup } = await planOf({
    'pyproject.toml':
      '[tool.uv.workspace]\nmembers = ["libs/*"]\nexclude = ["libs/old"]\n[dependency-groups]\ntest = ["pytest>=8"]',
    'libs/acme_core/pyproject.toml':
      '[project]\nname = "Acme.Core"\n[project.optional-dependencies]\nall = ["acme-web"]',
    'libs/web/pyproject.toml': '[project]\nname = "acme-web"\ndependencies = ["acme_core[x]>=1; python_version>\'3\'"]',
    'libs/web/tests/test_web.py': '',
    'libs/old/pyproject.toml': '[project]\nname = "old"',
    'tests/core/test_sum.py': '',
  })
  expect(edges).toEqual({ 'libs/acme_core': ['libs/web'], 'libs/web': ['libs/acme_core'] })
  expect([ids, setup]).toEqual([['acme_core', 'web'], 'uv sync --all-packages --group test'])
  expect(slice.acme_core).toMatchObject({
    paths: ['libs/acme_core/**', 'tests/core/**'],
    verify: 'uv run --all-packages --group test python -m pytest tests/core/',
  })
})

test('Poetry, plain pyproject and setup.py, which import from the slot rather than from an installed copy', async () => {
  const { edges, slice } = await planOf({
    'app/pyproject.toml': '[tool.poetry]\nname = "app"\n[tool.poetry.dependencies]\nshared = { path = "../lib" }',
    'app/tests/test_app.py': 'def test_it(): pass',
    'lib/pyproject.toml': '[project]\nname = "lib"\ndependencies = ["old"]',
    'lib/src/lib/__init__.py': '',
    'lib/tests/test_lib.py': 'import unittest',
    'old/setup.py': 'from setuptools import setup\nsetup(name="old", install_requires=["six[a]>=1,<2"])',
  })
  expect(edges).toEqual({ app: ['lib'], lib: ['old'], old: [] })
  expect(slice.app.verify).toBe(
    'export PYTHONPATH="$PWD"/app:"$PWD"/lib/src:"$PWD"/old && cd app && poetry run python -m pytest .',
  )
  expect(slice.lib.verify).toBe(
    'export PYTHONPATH="$PWD"/lib/src:"$PWD"/old && cd lib && python3 -m unittest discover -s tests',
  )
})

test('Poetry projects that are locked from above share that environment', async () => {
  const { setup, slice } = await planOf({
    'pyproject.toml':
      '[tool.poetry]\nname = "all"\npackages = []\n[tool.poetry.group.lib.dependencies]\nlib = { path = "p/lib" }',
    'poetry.lock': '',
    'p/lib/pyproject.toml': '[tool.poetry]\nname = "lib"\nextras.test = ["pytest"]\n[tool.ruff]',
    'p/lib/test_lib.py': '',
  })
  expect([setup, slice.lib.verify]).toEqual([
    'poetry install --no-root',
    'export PYTHONPATH="$PWD"/p/lib && cd p/lib && ../../.venv/bin/python -m pytest .',
  ])
})

test('uv installs anew each package that it gets by path, since it would keep testing the first copy', async () => {
  const project = (name, uses) => ({
    [`${name}/pyproject.toml`]: `[project]\nname = "${name}"\n${uses ? `dependencies = ["${uses}"]\n[tool.uv.sources]\n${uses} = { path = "../${uses}" }` : ''}`,
    [`${name}/uv.lock`]: '',
    [`${name}/tests/test_it.py`]: '',
  })
  const { slice } = await planOf({ ...project('app', 'mid'), ...project('mid', 'core'), ...project('core') })
  expect([slice.app.verify, slice.core.verify]).toEqual([
    'cd app && uv run --reinstall-package mid --reinstall-package core python -m pytest .',
    'cd core && uv run python -m pytest .',
  ])
})

test.each([
  ['[tool.poetry.group.dev.dependencies]\npytest = "*"', 'poetry install'],
  ['[tool.poetry.dev-dependencies]\npytest = "*"', 'poetry install'],
  ['[tool.poetry.group.qa]\noptional = true\ndependencies = { pytest = "*" }', 'poetry install --with qa'],
  ['dependencies.pytest = { optional = true }\nextras.checks = ["pytest"]', 'poetry install --extras checks'],
])('Poetry installs pytest from wherever it is listed: %j', async (listed, setup) => {
  const files = { 'pyproject.toml': `[tool.poetry]\nname = "one"\n${listed}`, 'tests/test_one.py': '' }
  expect((await planOf(files)).setup).toBe(setup)
})

test.each([
  '[tool.poetry]\npackages = [{ include = "core", from = "code" }]',
  '[tool.setuptools]\npackage-dir = { "" = "code" }',
  '[tool.setuptools.packages.find]\nwhere = ["./code/"]',
  '[tool.hatch.build.targets.wheel]\npackages = ["code/core"]',
  '[tool.uv.build-backend]\nmodule-root = "code"',
])('modules are imported from where the manifest says they are: %j', async (layout) => {
  const { slice } = await planOf({
    'core/pyproject.toml': `[project]\nname = "core"\n${layout}`,
    'app/pyproject.toml': '[project]\nname = "app"\ndependencies = ["core"]',
    'app/test_app.py': '',
  })
  expect(slice.app.verify).toContain('PYTHONPATH="$PWD"/app:"$PWD"/core/code &&')
})

test('setup.py and setup.cfg are read through their constants, and what is computed gets a warning', async () => {
  const script = (body) => `from setuptools import setup\n${body}\n`
  const { edges, warned } = await planOf({
    'a/setup.py': script('# setup(name="no")\nsetup(name="acme-a", description="install_requires=[\'acme-b\']")'),
    'b/setup.py': script('PRE = "acme"\nNEEDS = [f"{PRE}-a>=1"]\nsetup(name=PRE + "-b", install_requires=NEEDS)'),
    'c/setup.py': script('more = dict(name="acme-c", extras_require={"all": ["acme_b"]})\nsetup(**more)'),
    'd/setup.py': script('setup(name="d", install_requires=open("requirements.txt").readlines())'),
    'd/requirements.txt': '# acme-a\r\nacme-c==1\r\n',
    'e/setup.cfg': '[metadata]\nname = e\n[flake8]\ninstall_requires = acme-a\n[options]\ninstall_requires =\n  d\n',
    'f/setup.py': script('setup(name="f", install_requires=work_out())'),
  })
  expect(edges).toEqual({ a: [], b: ['a'], c: ['b'], d: ['c'], e: ['d'], f: [] })
  expect(warned('bad-manifest')).toMatchObject([{ message: expect.stringContaining('in f computes') }])
})
