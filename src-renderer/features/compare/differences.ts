import type { FileChange } from '../../../src-main/contract/checks'

export interface ComparedFile {
  path: string
  /** Whether the candidates left it differently. */
  differs: boolean
}

const results = (files: readonly FileChange[]): Map<string, string> =>
  new Map(files.map((file) => [file.path, `${file.newMode} ${file.newBlob}`]))

/** Every file that some candidate changed, those where they differ first. */
export function comparedFiles(candidates: readonly (readonly FileChange[])[]): ComparedFile[] {
  const each = candidates.map(results)
  return [...new Set(each.flatMap((result) => [...result.keys()]))]
    .sort()
    .map((path) => ({ path, differs: new Set(each.map((result) => result.get(path))).size > 1 }))
    .sort((a, b) => Number(b.differs) - Number(a.differs))
}

/** The numbers of the lines in `text` that some other candidate's version does not have at all. */
export function linesOfItsOwn(text: string, others: readonly string[]): number[] {
  const theirs = others.map((other) => new Set(other.split('\n')))
  return text.split('\n').flatMap((line, index) => (theirs.every((lines) => lines.has(line)) ? [] : index + 1))
}
