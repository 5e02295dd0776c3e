export interface FileText {
  path: string
  text: string
}

/** A side is null where the file is absent. */
export interface ChangedFile {
  before: FileText | null
  after: FileText | null
}

export interface Finding {
  /** A warning is for the reviewer, and fails nothing. */
  level: 'failed' | 'warned'
  text: string
}
