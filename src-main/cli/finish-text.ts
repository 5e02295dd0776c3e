import type { ListedCommit } from '../contract/finish'
import { oneLine, paint } from './text'

export const commitLines = (commits: readonly ListedCommit[]): string[] =>
  commits.map(({ id, subject }) => `  ${paint('dim', id.slice(0, 10))} ${oneLine(subject)}`)

export const warningLines = (warnings: readonly string[]): string[] =>
  warnings.map((warning) => `${paint('yellow', 'Warning:')} ${warning}`)
