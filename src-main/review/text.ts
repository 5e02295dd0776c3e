import { isUtf8 } from 'node:buffer'
import { analyse } from 'chardet'
import { diffArrays } from 'diff'
import iconv from 'iconv-lite'
import { refuse } from '../contract/problem'
import type { LineEndings } from '../contract/review'

export interface DecodedText {
  /** With the file's own line endings. */
  raw: string
  charset: string
  bom: Buffer
}

const MARKS: [charset: string, bom: Buffer][] = [
  ['UTF-32LE', Buffer.from([0xff, 0xfe, 0, 0])],
  ['UTF-32BE', Buffer.from([0, 0, 0xfe, 0xff])],
  ['UTF-8', Buffer.from([0xef, 0xbb, 0xbf])],
  ['UTF-16LE', Buffer.from([0xff, 0xfe])],
  ['UTF-16BE', Buffer.from([0xfe, 0xff])],
]
const NO_MARK = Buffer.alloc(0)
const LINE_ENDING = /\r\n|\r|\n/g
/** Below this, the guess for a source file, which is mostly ASCII, is noise. */
const MIN_CONFIDENCE = 50
const MAX_CHANGED_LINES = 5000

const encode = (raw: string, charset: string): Buffer => iconv.encode(raw, charset, { addBOM: false })
const decode = (bytes: Buffer, charset: string): string => iconv.decode(bytes, charset, { stripBOM: false })

/** Only a reading that gives the same bytes back is safe to edit. */
function readAs(bytes: Buffer, charset: string, bom: Buffer = NO_MARK): DecodedText | null {
  if (!iconv.encodingExists(charset)) return null
  const body = bytes.subarray(bom.length)
  const raw = decode(body, charset)
  return !raw.includes('\0') && encode(raw, charset).equals(body) ? { raw, charset, bom } : null
}

/** UTF-16 with no mark is recognised by its zero bytes, which are nearly every second one. */
function unmarkedUtf16(bytes: Buffer): DecodedText | null {
  for (const charset of ['UTF-16LE', 'UTF-16BE']) {
    const sample = decode(bytes.subarray(0, 4096), charset)
    if (sample.length >= 4 && sample.replace(/[ -~\t\r\n]/g, '').length < sample.length / 10) {
      return readAs(bytes, charset)
    }
  }
  return null
}

/** Null for a binary file. */
export function decodeText(bytes: Buffer): DecodedText | null {
  for (const [charset, bom] of MARKS) {
    const marked = bytes.subarray(0, bom.length).equals(bom) && readAs(bytes, charset, bom)
    if (marked) return marked
  }
  if (bytes.includes(0)) return unmarkedUtf16(bytes)
  if (isUtf8(bytes)) return { raw: bytes.toString(), charset: 'UTF-8', bom: NO_MARK }
  const guesses = analyse(bytes.subarray(0, 65_536))
    .filter(({ name, confidence }) => confidence >= MIN_CONFIDENCE && !/^(UTF|ISO-8859-1$)/.test(name))
    .map(({ name }) => name)
  // ISO-8859-1 gives every byte a character, so the list always ends in a reading.
  for (const charset of [...guesses, 'windows-1252', 'ISO-8859-1']) {
    const text = readAs(bytes, charset)
    if (text) return text
  }
  return null
}

export const encodingName = ({ charset, bom }: DecodedText): string =>
  charset === 'UTF-8' && bom.length > 0 ? 'UTF-8 with BOM' : charset

export const withPlainEndings = (raw: string): string => raw.replace(LINE_ENDING, '\n')

export function lineEndings(raw: string): LineEndings {
  const kinds = new Set(raw.match(LINE_ENDING))
  if (kinds.size > 1) return 'mixed'
  return kinds.has('\r\n') ? 'CRLF' : kinds.has('\n') ? 'LF' : kinds.has('\r') ? 'CR' : 'none'
}

/** An untouched line keeps its ending; a new one takes that of the line it replaces or follows. */
function withOwnEndings(raw: string, edited: string): string {
  const endings: string[] = raw.match(LINE_ENDING) ?? []
  const lines = edited.split(LINE_ENDING)
  let ending = endings[0] ?? '\n'
  if (new Set(endings).size <= 1) return lines.join(ending)
  const parts = diffArrays(raw.split(LINE_ENDING), lines, { maxEditLength: MAX_CHANGED_LINES })
  if (!parts) {
    refuse(
      'edit-too-wide',
      'This file mixes line endings, and the edit changes too many lines to keep each one.',
      'Open the slot in an editor and make the edit there.',
    )
  }
  const pieces: string[] = []
  let at = 0
  for (const part of parts) {
    for (const line of part.value) {
      if (!part.added) ending = endings[at++] ?? ending
      if (!part.removed) pieces.push(line, ending)
    }
  }
  return pieces.slice(0, -1).join('')
}

/** An edited text as bytes, in the encoding and with the line endings of the file that it came from. */
export function encodeLike(original: DecodedText, edited: string): Buffer {
  const { charset, bom } = original
  const raw = withOwnEndings(original.raw, edited)
  const bytes = encode(raw, charset)
  if (decode(bytes, charset) !== raw) {
    const lost = Array.from(raw).find((char) => decode(encode(char, charset), charset) !== char)
    refuse(
      'not-in-encoding',
      `This file is in ${charset}, which cannot hold “${lost ?? '?'}”. Nothing was saved.`,
      'Remove the character or write it as an escape, then save again.',
    )
  }
  return Buffer.concat([bom, bytes])
}
