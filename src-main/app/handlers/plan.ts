import { join } from 'node:path'
import { dialog } from 'electron'
import type { planRequests } from '../../contract/ipc/plan'
import type { Plan } from '../../contract/plan'
import { refuse } from '../../contract/problem'
import { DEFAULT_SPEC } from '../../spec/file'
import type { Context, Handlers } from './context'

const views = () => import('../../review/plan-view')

/** The page may still show one plan while the next is on its way. */
const PLANS_KEPT = 4

export function planHandlers({ session, window }: Context): Handlers<typeof planRequests> {
  const chosenSpecs = new Map<string, string>()
  const shown = new Map<string, { root: string; plan: Plan }>()
  let working: AbortController | null = null
  window.onPageGone(() => working?.abort())

  const specPath = (): string => chosenSpecs.get(session.repo().root) ?? join(session.repo().root, DEFAULT_SPEC)

  function seenPlan(id: string): Plan {
    const seen = shown.get(id)
    if (seen?.root === session.repo().root) return seen.plan
    return refuse('stale-plan', 'This plan is out of date.', 'Look at the new one, then try again.')
  }

  async function cancellable<Value>(work: (signal: AbortSignal) => Promise<Value>): Promise<Value | null> {
    if (working) refuse('busy', 'A rehearsal or a planning agent is still at work.', 'Wait for it to end.')
    const { signal } = (working = new AbortController())
    try {
      const value = await work(signal)
      return signal.aborted ? null : value
    } catch (error) {
      if (signal.aborted) return null
      throw error
    } finally {
      working = null
    }
  }

  return {
    'plan.spec': async () => (await views()).openSpec(session.repo(), specPath()),
    async 'plan.choose'() {
      const { root } = session.repo()
      const parent = window.current()
      if (!parent) return
      const filters = [{ name: 'Markdown', extensions: ['md', 'markdown', 'txt'] }]
      const { filePaths } = await dialog.showOpenDialog(parent, {
        defaultPath: root,
        filters,
        properties: ['openFile'],
      })
      if (filePaths[0]) chosenSpecs.set(root, filePaths[0])
    },
    'plan.save': async ({ text, over }) => (await views()).saveSpec(session.repo(), specPath(), text, over),
    async 'plan.draft'({ text }) {
      const repo = session.repo()
      const view = await (await views()).viewOfText(repo, text, specPath())
      shown.delete(view.id)
      shown.set(view.id, { root: repo.root, plan: view.plan })
      for (const old of [...shown.keys()].slice(0, -PLANS_KEPT)) shown.delete(old)
      return view
    },
    'plan.approved': async () => (await views()).viewOfApproved(session.repo(), session.stored().plan),
    'plan.edit': async ({ text, edit }) =>
      (await import('../../planning/edit')).editSpec(session.repo(), text, specPath(), edit),
    async 'plan.ask'(question) {
      const { askForPlan } = await import('../../planning/ask')
      return cancellable((signal) => askForPlan(session.repo(), { ...question, specPath: specPath(), signal }))
    },
    async 'plan.rehearse'({ id }) {
      const { rehearse } = await import('../../engine/rehearse')
      const onProgress = (done: number, total: number, slice: string): void =>
        window.send('work.progress', { line: `Rehearsing: ${done} of ${total}, ${slice}`, share: done / total })
      return cancellable((signal) => rehearse(session.repo(), seenPlan(id), { signal, onProgress }))
    },
    'plan.cancel': () => working?.abort(),
    async 'plan.approve'({ id }) {
      const repo = session.repo()
      const seen = seenPlan(id)
      const { preflight, startRun } = await import('../../engine/runs')
      const plan = await preflight(repo, seen)
      session.adopt(repo, await startRun(repo, plan, { mode: 'attended', land: plan.settings.land ?? 'review' }))
    },
  }
}
