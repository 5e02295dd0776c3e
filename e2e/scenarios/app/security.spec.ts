import { once } from 'node:events'
import { existsSync, statSync } from 'node:fs'
import { createServer } from 'node:http'
import { join, relative } from 'node:path'
import { expect, test } from '../../support/app'
import { PROJECT_ROOT } from '../../support/build'
import { EDIT, approve, batchRepo, press, sliceList } from '../../support/cockpit'
import { writeFiles } from '../../support/sandbox'

test("the page is confined as Electron's security checklist asks", async ({ sandbox, launch }) => {
  const hits: string[] = []
  const server = createServer((request, response) => response.end(String(hits.push(request.url)))).listen(
    0,
    '127.0.0.1',
  )
  await once(server, 'listening')
  server.unref()
  const site = `http://127.0.0.1:${server.address().port}/`
  writeFiles(sandbox.dir, { 'private.html': '<p>private</p>' })
  const secret = join(sandbox.dir, 'private.html')
  const { page, electron } = await launch()
  await page.locator('[data-screen=home]').waitFor()
  const ask = (name: string, input?: unknown) => page.evaluate(([n, i]) => window.sheaf.request(n, i), [name, input])

  await test.step('sandboxed and isolated, with no Node and no permissions', async () => {
    const settings = await electron.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
    )
    expect(settings).toMatchObject({
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      webSecurity: true,
      webviewTag: false,
    })
    expect(await page.evaluate(() => [typeof require, typeof process, ...Object.keys(window.sheaf)])).toEqual([
      'undefined',
      'undefined',
      'platform',
      'request',
      'on',
      'releaseMemory',
    ])
    expect(await page.evaluate(() => Notification.requestPermission())).toBe('denied')
    expect(statSync(join(sandbox.env.SHEAF_HOME, 'app')).mode & 0o077).toBe(0)
  })

  await test.step('no inline script, nothing remote, no file outside the build', async () => {
    const blocked = await page.evaluate(async (url) => {
      const violated = (act: () => unknown) =>
        new Promise((resolve) => {
          addEventListener('securitypolicyviolation', (event) => resolve(event.effectiveDirective), { once: true })
          act()
        })
      const add = (tag: string, fields: object) =>
        document.head.append(Object.assign(document.createElement(tag), fields))
      return [
        await violated(() => add('script', { textContent: 'window.ran = true' })),
        await violated(() => add('script', { src: url })),
        await violated(() => add('img', { src: url })),
        await violated(() => fetch(url).catch(() => null)),
        'ran' in window,
      ]
    }, site)
    expect(blocked).toEqual(['script-src-elem', 'script-src-elem', 'img-src', 'connect-src', false])
    const outside = relative(join(PROJECT_ROOT, 'out/renderer'), secret)
    const statuses = await electron.evaluate(
      ({ net }, paths) => Promise.all(paths.map(async (path) => (await net.fetch(`sheaf://app/${path}`)).status)),
      ['index.html', outside, encodeURIComponent(outside)],
    )
    expect(statuses).toEqual([200, 404, 404])
  })

  await test.step('only http and https links open, and only in the browser', async () => {
    await electron.evaluate(({ shell }) => {
      const opened: string[] = []
      Object.assign(globalThis, { opened })
      shell.openExternal = async (url) => void opened.push(url)
    })
    for (const url of [`file://${secret}`, 'javascript:1', 'sheaf://app/index.html', site])
      await ask('window.openLink', { url })
    expect(await electron.evaluate(() => globalThis.opened)).toEqual([site])
  })

  await test.step('requests are checked, and taken only from the own page', async () => {
    expect(await ask('constructor')).toMatchObject({ problem: { code: 'bad-request' } })
    expect(await ask('run.send', { type: 'merged', into: 'main' })).toMatchObject({ problem: { code: 'bad-request' } })
    expect(await ask('home.open', { repo: sandbox.dir, run: null })).toMatchObject({
      problem: { code: 'no-repository' },
    })
    const foreign = await electron.evaluate(
      async ({ BrowserWindow }, [file, preload]) => {
        const other = new BrowserWindow({ show: false, webPreferences: { preload } })
        await other.loadFile(file)
        const answer = await other.webContents.executeJavaScript(`sheaf.request('window.start').catch(String)`)
        other.destroy()
        return answer
      },
      [secret, join(PROJECT_ROOT, 'out/preload/index.cjs')],
    )
    expect(foreign).toContain('Only the page of Sheaf')
  })

  await test.step('no new window and no navigation', async () => {
    expect(await page.evaluate((url) => open(url), site)).toBeNull()
    const prevented = await electron.evaluate(({ BrowserWindow }, url) => {
      const { webContents } = BrowserWindow.getAllWindows()[0]
      void webContents.executeJavaScript(`location = ${JSON.stringify(url)}; 0`)
      return new Promise((resolve) =>
        webContents.once('will-frame-navigate', (event) => resolve(event.defaultPrevented)),
      )
    }, site)
    expect(prevented).toBe(true)
  })
  expect(hits).toEqual([])
})

test('names and output reach the page as text, and a pane is never a path', async ({ sandbox, launch }) => {
  const markup = '<img src=x onerror=alert(1)>'
  const script = `touch ${sandbox.dir}/ran; ${EDIT}`
  const verify = `! grep -q NEW packages/*/index.txt || { echo 'Error: ${markup}'; false; }`
  const app = await launch({ open: batchRepo(sandbox, [markup], script, { verify, repair: [] }) })
  const { page } = app
  await expect(page.getByRole('button', { name: /^Approve/ })).toBeEnabled()
  expect(existsSync(join(sandbox.dir, 'ran'))).toBe(false)
  await approve(app)
  await expect(sliceList(page)).toContainText(`${markup} Failed`)
  await press(page, 'E')
  await expect(page.getByRole('tabpanel')).toContainText(`Error: ${markup}`)
  await expect(page.locator('img')).toHaveCount(0)

  const attach = { viewer: 'v', pane: '../../ran', shell: true, size: null }
  expect(await page.evaluate((input) => window.sheaf.request('terminal.attach', input), attach)).toMatchObject({
    problem: { code: 'no-pane' },
  })
})
