import { z } from 'zod'
import type { AgentName } from '../plan'
import type { RunView } from '../run'
import { answers } from './request'

export interface RecentRun extends Pick<RunView, 'name' | 'title' | 'state' | 'mergedInto' | 'updatedAt'> {
  slices: number
  landed: number
  /** Slices that wait for a person. */
  waiting: number
}

export interface RecentRepo {
  id: string
  name: string
  /** For showing only, with the home folder as `~`. */
  path: string
  runs: RecentRun[]
  /** Why its runs could not be read. */
  trouble: string | null
}

const repo = z.string().max(100)

export const homeRequests = {
  'home.recent': answers<RecentRepo[]>().to(z.undefined()),
  'home.agents': answers<AgentName[]>().to(z.undefined()),
  /** Asks for a folder with the system's dialog. False if none was chosen. */
  'home.choose': answers<boolean>().to(z.undefined()),
  /** With no run, opens the repository to plan one. */
  'home.open': answers().to(z.object({ repo, run: z.string().max(500).nullable() })),
  'home.forget': answers().to(z.object({ repo })),
  'home.demo': answers().to(z.undefined()),
}
