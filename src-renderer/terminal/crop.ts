import type { Terminal } from '@xterm/xterm'

function lastRowInUse(terminal: Terminal): number {
  const { active } = terminal.buffer
  let row = terminal.rows - 1
  while (
    row > 0 &&
    !active
      .getLine(active.baseY + row)
      ?.translateToString(true)
      .trim()
  )
    row--
  return row
}

/** Slides a terminal that is taller than its tile, so that the end of what it shows is in sight. */
export function cropToEnd(terminal: Terminal, box: HTMLElement): void {
  const screen = box.querySelector<HTMLElement>('.xterm-screen')
  if (!screen || !terminal.element) return
  const rowHeight = parseFloat(screen.style.height) / terminal.rows
  const wholeRows = Math.floor(box.clientHeight / rowHeight)
  const hidden = Math.max(0, lastRowInUse(terminal) + 1 - wholeRows)
  box.style.clipPath = `inset(0 0 ${box.clientHeight - wholeRows * rowHeight}px)`
  terminal.element.style.translate = `0 ${-hidden * rowHeight}px`
}
