export interface TerminalSize {
  cols: number
  rows: number
}

/** Where a screen sends typing and size changes while a process is behind it. */
export interface ScreenInput {
  write(data: string): void
  resize(size: TerminalSize): void
}

export interface Viewer {
  /** Bytes that redraw the history and the screen. Everything after them comes through `onData`, once. */
  replay: Uint8Array
  size: TerminalSize
  /** Flow control: reports bytes that have been drawn. */
  acknowledge(bytes: number): void
  detach(): void
}

/** One pane's terminal. It outlives the processes that write to it: a capped log on disk and a headless screen. */
export interface Screen {
  /** Shows Sheaf's own text or a check's output; bare newlines become CRLF. */
  print(text: string | Uint8Array): void
  /** A person's typing; dropped when no process is behind the screen. */
  type(data: string): void
  resize(size: TerminalSize): void
  attach(onData: (bytes: Uint8Array) => void): Promise<Viewer>
  /** The visible rows as plain text. */
  text(): Promise<string>
  close(): Promise<void>
}
