import { refuse } from '../contract/problem'

export const MAX_SPEC_BYTES = 1 << 20

export function refuseLargeSpec(path: string): never {
  refuse('spec-too-large', `${path} is over 1 MB.`, 'Shorten it. Every agent is sent the whole text.')
}

/** Text as editors save it: UTF-8, UTF-16 with or without a mark, or Windows-1252. */
export function decodeText(bytes: Uint8Array): string {
  const [a, b, c, d] = bytes
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && d === 0)) return new TextDecoder('utf-16le').decode(bytes)
  if ((a === 0xfe && b === 0xff) || (b && a === 0 && c === 0)) return new TextDecoder('utf-16be').decode(bytes)
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes)
  } catch {
    return new TextDecoder('windows-1252').decode(bytes)
  }
}

export interface SpecParts {
  /** Null when there is none. */
  frontMatter: string | null
  /** The line number of the opening `---`. */
  opensAt: number
  body: string
}

/** Line ends become `\n`. */
export function splitSpec(saved: string, path: string): SpecParts {
  if (Buffer.byteLength(saved) > MAX_SPEC_BYTES) refuseLargeSpec(path)
  // oxlint-disable-next-line no-control-regex -- padding and the DOS end-of-file mark
  const text = saved
    .replace(/^\uFEFF+/, '')
    .replace(/\r+\n?/g, '\n')
    .replace(/\x1a\n?$/, '')
  if (text.includes('\0')) {
    refuse('bad-spec', `${path} is not a text file.`, 'Save the spec as plain markdown, in UTF-8.')
  }
  const lines = text.split('\n')
  const open = lines.findIndex((line) => line.trim() !== '')
  if (!/^-{3,}(ya?ml)?$/.test(lines[open]?.trim() ?? '')) return { frontMatter: null, opensAt: 0, body: text }
  const indent = lines[open]?.indexOf('-') ?? 0
  const close = lines.findIndex(
    (line, index) => index > open && /^(-{3,}|\.{3})$/.test(line.trim()) && line.search(/\S/) <= Math.max(indent, 1),
  )
  if (close < 0) {
    refuse(
      'bad-front-matter',
      `${path}, line ${open + 1}: the front matter is never closed.`,
      'Add a line with just --- after the last setting.',
    )
  }
  const frontMatter = lines.slice(open + 1, close).map((line) => `${line}\n`)
  return { frontMatter: frontMatter.join(''), opensAt: open + 1, body: lines.slice(close + 1).join('\n') }
}
