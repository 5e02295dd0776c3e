import { readFile } from 'node:fs/promises'
import { extname, join, sep } from 'node:path'
import { type WebFrameMain, app, protocol, session } from 'electron'

const ORIGIN = 'sheaf://app'
export const PAGE_URL = `${ORIGIN}/index.html`

// xterm and Monaco write style elements, so styles may be inline. Scripts never may.
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "worker-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "font-src 'self' data:",
  "img-src 'self' data: blob:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ')

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.ttf': 'font/ttf',
  '.woff2': 'font/woff2',
}

export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: 'sheaf', privileges: { standard: true, secure: true, codeCache: true } },
  ])
}

/** The page comes from a scheme of its own, because a `file:` page could read any file on the disk. */
export function servePage(onScript: () => void): void {
  const root = join(app.getAppPath(), 'out', 'renderer')
  protocol.handle('sheaf', async ({ url }) => {
    const file = join(root, new URL(url).pathname)
    const type = TYPES[extname(file)]
    const allowed = url.startsWith(`${ORIGIN}/`) && file.startsWith(root + sep)
    const body = allowed && type ? await readFile(file).catch(() => null) : null
    if (!body || !type) return new Response(null, { status: 404 })
    if (type === TYPES['.js']) onScript()
    return new Response(body, { headers: { 'content-type': type, 'content-security-policy': POLICY } })
  })
}

export function isOwnFrame(frame: WebFrameMain | null): boolean {
  return frame !== null && frame.parent === null && frame.url === PAGE_URL
}

/** No navigation, new windows, permissions or network, for any web contents that the app ever makes. */
export function lockDown(): void {
  app.on('web-contents-created', (_event, contents) => {
    contents.on('will-frame-navigate', (event) => {
      if (event.url !== PAGE_URL || !event.isMainFrame) event.preventDefault()
    })
    contents.on('will-attach-webview', (event) => event.preventDefault())
    contents.setWindowOpenHandler(() => ({ action: 'deny' }))
  })
  const { defaultSession } = session
  defaultSession.setPermissionRequestHandler((_contents, _permission, decide) => decide(false))
  defaultSession.setPermissionCheckHandler(() => false)
  // The spell checker would download its dictionaries.
  defaultSession.setSpellCheckerEnabled(false)
  defaultSession.setSpellCheckerLanguages([])
}
