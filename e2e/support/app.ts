import { AxeBuilder } from '@axe-core/playwright'
import { type ElectronApplication, type Page, _electron, test as base, expect } from '@playwright/test'
import { PROJECT_ROOT } from './build'
import { type Sandbox, createSandbox } from './sandbox'

export { expect }

const DESKTOP = ['DISPLAY', 'XAUTHORITY', 'WAYLAND_DISPLAY', 'XDG_RUNTIME_DIR', 'DBUS_SESSION_BUS_ADDRESS']

/** `${MOD}+K` is the app's Mod+K on this platform. */
export const MOD = process.platform === 'darwin' ? 'Meta' : 'Control+Shift'

export interface LaunchOptions {
  /** A folder to open, as `sheaf <dir>` does. */
  open?: string
  env?: Record<string, string>
}

export function desktopEnv() {
  return Object.fromEntries(DESKTOP.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])))
}

/** The page takes no shortcuts before it has drawn, nor until a dialog that was submitted has closed. */
export const takesKeys = (page: Page) =>
  page.locator('body:has(main):not(:has(dialog[open]))').waitFor({ state: 'attached' })

/** The production build in real Electron, with the sandbox's home and state. */
export async function launchApp(sandbox: Sandbox, { open, env }: LaunchOptions = {}) {
  const electron = await _electron.launch({
    executablePath: process.env.SHEAF_ELECTRON,
    // Chromium refuses to start its sandbox as root.
    args: [PROJECT_ROOT, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []), ...(open ? [`--open=${open}`] : [])],
    env: { ...sandbox.env, ...desktopEnv(), ...env },
    // Playwright would otherwise force the light scheme over the app's own choice.
    colorScheme: null,
    timeout: 120_000,
  })
  const child = electron.process()
  const page = await electron.firstWindow({ timeout: 120_000 })
  const errors: string[] = []
  page.on('pageerror', (error) => errors.push(error.stack ?? error.message))
  return {
    electron,
    page,
    /** Exceptions that the page did not catch. */
    errors,
    /** Runs a command by its title, through the palette. */
    async command(title: string) {
      await takesKeys(page)
      await page.keyboard.press(`${MOD}+P`)
      await page.getByRole('combobox', { name: 'Command palette' }).fill(title)
      await expect(page.getByRole('dialog').getByRole('option', { selected: true })).toContainText(title)
      await page.keyboard.press('Enter')
    },
    async setTheme(theme: 'dark' | 'light') {
      await electron.evaluate(({ nativeTheme }, source) => void (nativeTheme.themeSource = source), theme)
      await page.waitForFunction((name) => matchMedia(`(prefers-color-scheme: ${name})`).matches, theme)
    },
    async resize(width: number, height: number) {
      await electron.evaluate(
        ({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0]?.setContentSize(size.width, size.height),
        { width, height },
      )
      await page.waitForFunction((wanted) => innerWidth === wanted, width)
    },
    /** Quits as a person does, and agrees to stop any live agents. */
    async quit() {
      if (child.exitCode !== null || child.signalCode !== null) return
      await answerQuestions(electron, 0)
      await electron.close()
    },
  }
}

export type App = Awaited<ReturnType<typeof launchApp>>

/** Playwright cannot press a native dialog's buttons, so this answers in the person's place. */
export async function answerQuestions(electron: ElectronApplication, response: number) {
  await electron.evaluate(({ dialog }, answer) => {
    const asked: unknown[] = []
    Object.assign(globalThis, { asked })
    dialog.showMessageBox = (...args: unknown[]) => {
      asked.push(args.at(-1))
      return Promise.resolve({ response: answer, checkboxChecked: false })
    }
  }, response)
}

export async function expectAccessible(page: Page) {
  // The legacy mode runs in the page itself; the other opens a new page, which Electron cannot.
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze()
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')
  expect(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`))).toEqual(
    [],
  )
}

/** `launch` starts the app in `sandbox`. Afterwards the app is quit, and an uncaught error in its page fails the test. */
export const test = base.extend<{ sandbox: Sandbox; launch: (options?: LaunchOptions) => Promise<App> }>({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  async sandbox({}, provide) {
    const sandbox = createSandbox()
    await provide(sandbox)
    sandbox.remove()
  },
  async launch({ sandbox }, provide) {
    const apps: App[] = []
    await provide(async (options) => {
      const app = await launchApp(sandbox, options)
      apps.push(app)
      return app
    })
    for (const app of apps) await app.quit()
    expect(apps.flatMap((app) => app.errors)).toEqual([])
  },
})
