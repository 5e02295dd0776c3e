// The yardstick for the app: one window with React, one xterm and one PTY, and nothing else.
import { join } from 'node:path'
import { BrowserWindow, Menu, app, ipcMain } from 'electron'
import { spawn } from 'node-pty'

app.setPath('userData', join(process.env.SHEAF_HOME, 'app'))
Menu.setApplicationMenu(null)
void app.whenReady().then(() => {
  const preload = join(import.meta.dirname, 'preload.cjs')
  const window = new BrowserWindow({ width: 1440, height: 860, webPreferences: { preload } })
  ipcMain.once('open', () => {
    const pty = spawn('/bin/sh', [])
    pty.onData((text) => window.webContents.send('output', text))
    ipcMain.on('input', (_event, text) => pty.write(text))
  })
  return window.loadFile(process.env.BARE_PAGE)
})
