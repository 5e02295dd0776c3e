import { Menu, type MenuItemConstructorOptions as Entry } from 'electron'
import type { MenuItem } from '../contract/ipc/window'
import type { AppWindow } from './window'

const separator: Entry = { type: 'separator' }

/** The native menus, from the page's command table. */
export function setMenu(items: readonly MenuItem[], window: AppWindow): void {
  const mac = process.platform === 'darwin'
  const commands = (menu: string): Entry[] =>
    items
      .filter((item) => item.menu === menu)
      .map(({ id, title, accelerator, enabled }) => ({
        id,
        label: title,
        enabled,
        // The page handles the keys, because it knows whether they belong to a terminal.
        ...(accelerator ? { accelerator, registerAccelerator: false } : {}),
        click() {
          window.show()
          window.send('command.run', { id })
        },
      }))
  // On Linux the usual keys of these roles are a terminal's: Ctrl+R, W, Q, C and Z.
  const role = (name: Entry['role']): Entry => ({ role: name, registerAccelerator: mac })
  const fixed = ['File', 'View', 'Help']
  const others = [...new Set(items.map((item) => item.menu))].filter((menu) => !fixed.includes(menu))
  const template: Entry[] = [
    ...(mac ? [{ role: 'appMenu' } satisfies Entry] : []),
    {
      label: 'File',
      submenu: [
        ...commands('File'),
        separator,
        ...(mac
          ? [role('close')]
          : ([
              { role: 'close', accelerator: 'Ctrl+Shift+W' },
              { role: 'quit', accelerator: 'Ctrl+Shift+Q' },
            ] satisfies Entry[])),
      ],
    },
    {
      label: 'Edit',
      submenu: [role('undo'), role('redo'), separator, role('cut'), role('copy'), role('paste'), role('selectAll')],
    },
    {
      label: 'View',
      submenu: [
        ...commands('View'),
        separator,
        { role: 'reload', accelerator: mac ? 'Alt+Cmd+R' : 'Ctrl+Shift+F5' },
        { role: 'resetZoom' },
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        { role: 'togglefullscreen' },
      ],
    },
    ...others.map((menu) => ({ label: menu, submenu: commands(menu) })),
    ...(mac ? [{ role: 'windowMenu' } satisfies Entry] : []),
    { role: 'help', submenu: commands('Help') },
  ]
  Menu.setApplicationMenu(Menu.buildFromTemplate(template))
}
