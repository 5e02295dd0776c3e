import { useEffect, useState } from 'react'
import type { Events } from '../../src-main/contract/ipc/events'
import { listen } from '../bridge'

export type Progress = Events['work.progress']

/** The last word from a long request. `track` shows `first` until there is one, and clears it when the work ends. */
export function useProgress(): [Progress | null, <Value>(first: string, work: Promise<Value>) => Promise<Value>] {
  const [progress, setProgress] = useState<Progress | null>(null)
  useEffect(() => listen('work.progress', (next) => setProgress((current) => current && next)), [])
  return [
    progress,
    (line, work) => {
      setProgress({ line, share: null })
      return work.finally(() => setProgress(null))
    },
  ]
}
