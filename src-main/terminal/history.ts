const ESC = 0x1b
export const ENTER_ALTERNATE = '\x1b[?1049h'
export const LEAVE_ALTERNATE = '\x1b[?1049l'

/** Whether the log stops in the middle of a full-screen program, as it does after a crash. */
export function endsOnAlternateScreen(log: Buffer): boolean {
  return log.lastIndexOf(ENTER_ALTERNATE) > log.lastIndexOf(LEAVE_ALTERNATE)
}

/** The log without what full-screen programs drew, which leaves no trace in a terminal's history. */
export function withoutAlternateScreen(log: Buffer, onAlternateNow: boolean): Buffer {
  const firstEnter = log.indexOf(ENTER_ALTERNATE)
  const firstLeave = log.indexOf(LEAVE_ALTERNATE)
  if (firstEnter < 0 && firstLeave < 0) return onAlternateNow ? Buffer.alloc(0) : log
  // Only a log whose beginning was cut off starts inside such a program; others may send a stray "leave".
  const startsInside = firstLeave > 4096 && (firstEnter < 0 || firstLeave < firstEnter)
  const kept: Buffer[] = []
  for (let from = startsInside ? firstLeave + LEAVE_ALTERNATE.length : 0; ;) {
    const enter = log.indexOf(ENTER_ALTERNATE, from)
    kept.push(log.subarray(from, enter < 0 ? undefined : enter))
    const leave = enter < 0 ? -1 : log.indexOf(LEAVE_ALTERNATE, enter)
    if (leave < 0) return Buffer.concat(kept)
    from = leave + LEAVE_ALTERNATE.length
  }
}

/** At most the last `limit` bytes, from the start of a line where there is one. */
export function lastLines(bytes: Buffer, limit: number): Buffer {
  if (bytes.length <= limit) return bytes
  const tail = bytes.subarray(-limit)
  const newline = tail.indexOf('\n')
  return tail.subarray(newline >= 0 && newline < limit / 2 ? newline + 1 : Math.max(tail.indexOf(ESC), 0))
}

// oxlint-disable-next-line no-control-regex
const UNFINISHED =
  /(\x1b(\[[ -?]*|[\]P_^][^\x07\x1b]*\x1b?|[ -/]*)|[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})$/

/** The escape sequence or character that the bytes stop in the middle of. */
export function unfinishedTail(bytes: Buffer): Buffer {
  const found = UNFINISHED.exec(bytes.subarray(-4096).toString('latin1'))
  return bytes.subarray(bytes.length - (found?.[0].length ?? 0))
}

/** Returns a filter that holds back the start of a character until the rest comes: xterm drops some that are split. */
export function wholeCharacters(): (bytes: Buffer) => Buffer {
  let held: Buffer | null = null
  return (bytes) => {
    const all = held ? Buffer.concat([held, bytes]) : bytes
    const rest = unfinishedTail(all.subarray(-3))
    held = (rest[0] ?? 0) >= 0xc2 ? Buffer.from(rest) : null
    return held ? all.subarray(0, -held.length) : all
  }
}
