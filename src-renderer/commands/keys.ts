type Platform = 'mac' | 'linux'

type KeyPress = Pick<KeyboardEvent, 'key' | 'code' | 'metaKey' | 'ctrlKey' | 'altKey' | 'shiftKey'>

const PUNCTUATION: Record<string, string> = {
  Slash: '/',
  Backslash: '\\',
  Comma: ',',
  Period: '.',
  Semicolon: ';',
  Quote: "'",
  Backquote: '`',
  BracketLeft: '[',
  BracketRight: ']',
  Minus: '-',
  Equal: '=',
  Space: 'Space',
}

/** A letter follows the layout. Where a modifier or the layout gives no Latin letter, the key's position counts. */
function nameOf({ key, code }: KeyPress): string | null {
  if (/^[a-z]$/i.test(key)) return key.toUpperCase()
  if (/^(Shift|Control|Alt|AltGraph|Meta|CapsLock)$/.test(key)) return null
  return /^(?:Key|Digit)(.)$/.exec(code)?.[1] ?? PUNCTUATION[code] ?? key.replace(/^Arrow/, '')
}

/** A press in the table's notation, such as `Mod+Alt+K`; null for a modifier on its own. */
export function keyOf(press: KeyPress, platform: Platform): string | null {
  const name = nameOf(press)
  if (name === null) return null
  const mac = platform === 'mac'
  const parts = [
    (mac ? press.metaKey : press.ctrlKey) && 'Mod',
    mac ? press.ctrlKey && 'Ctrl' : press.metaKey && 'Super',
    press.altKey && 'Alt',
    press.shiftKey && (mac || !press.ctrlKey) && 'Shift',
    name,
  ]
  return parts.filter(Boolean).join('+')
}

/** Whether a press is Sheaf's even in a terminal or a text. Plain Ctrl is not: it keeps its meaning there. */
export function winsOverTyping(press: KeyPress, platform: Platform): boolean {
  return platform === 'mac' ? press.metaKey : press.ctrlKey && press.shiftKey
}

const ARROWS: Record<string, string> = { Up: '↑', Down: '↓', Left: '←', Right: '→' }
const LABELS: Record<Platform, Record<string, string>> = {
  mac: { ...ARROWS, Mod: '⌘', Ctrl: '⌃', Alt: '⌥', Shift: '⇧', Enter: '↩', PageUp: '⇞', PageDown: '⇟' },
  linux: { ...ARROWS, Mod: 'Ctrl+Shift' },
}

export function keyLabel(key: string, platform: Platform): string {
  return key
    .split('+')
    .map((part) => LABELS[platform][part] ?? part)
    .join(platform === 'mac' ? '' : '+')
}

/** For a native menu. Keys without `Mod` get none, since a menu would take them from a text that is being typed. */
export function acceleratorOf(key: string, platform: Platform): string | null {
  if (!/^Mod(\+(Ctrl|Alt|Shift))*\+([!-~]|F\d+|Up|Down|Left|Right|PageUp|PageDown|Home|End|Enter|Space)$/.test(key)) {
    return null
  }
  return key.replace('Mod', platform === 'mac' ? 'Cmd' : 'Ctrl+Shift')
}
