import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { runView, sliceView } from '../../e2e/support/views'
import { createNotifier } from './notifier'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

const asks = (id, message = 'asks to run a command') =>
  sliceView(id, 'working', { attention: { kind: 'waiting', message } })

function watch(first = [], inView = () => false) {
  const shown = []
  const notifier = createNotifier(runView(first), {
    isInView: inView,
    show(message) {
      const notice = { ...message, open: true }
      shown.push(notice)
      return () => (notice.open = false)
    },
  })
  const see = (slices, more) => notifier.update(runView(slices, more))
  const settle = (slices, more) => {
    see(slices, more)
    vi.runAllTimers()
  }
  return { shown, see, settle }
}

test('a reason is told once, and again only after it has gone and come back', () => {
  const { shown, settle } = watch()
  settle([asks('auth')])
  settle([asks('auth')])
  expect(shown).toMatchObject([{ slice: 'auth', title: 'auth needs you', body: 'asks to run a command', open: true }])
  settle([sliceView('auth', 'working')])
  expect(shown[0].open).toBe(false)
  settle([asks('auth')])
  settle([sliceView('auth', 'ready')])
  expect(shown.map(({ title }) => title)).toEqual(['auth needs you', 'auth needs you', 'auth is ready to commit'])
})

test('a burst is one notification, and its click goes to a slice that needs a person', () => {
  const { shown, see, settle } = watch()
  const ready = Array.from({ length: 20 }, (_, index) => sliceView(`p${index}`, 'ready'))
  see(ready.slice(0, 5))
  vi.advanceTimersByTime(500)
  settle([...ready, asks('auth')])
  expect(shown).toMatchObject([{ slice: 'auth', title: '1 slice needs you, 20 slices are ready' }])
  expect(shown[0].body).toMatch(/^auth needs you: asks to run a command\n.*and 17 more$/s)
})

test('news of a landing gives way to the next notification, and a call for help does not', () => {
  const { shown, settle } = watch()
  const slices = [asks('auth'), ...['a', 'b', 'c'].map((id) => sliceView(id, 'landed'))]
  for (const count of [2, 3, 4]) settle(slices.slice(0, count), { land: 'auto' })
  expect(shown.map(({ slice, open }) => `${slice} ${open}`)).toEqual(['auth true', 'b false', 'c true'])
})

test('nothing is told about the pane in view, about what was so at opening, or about what has passed already', () => {
  const { shown, see, settle } = watch([sliceView('old', 'ready')], (slice) => slice === 'auth')
  see([sliceView('old', 'ready'), asks('auth'), asks('brief')])
  settle([sliceView('old', 'ready'), asks('auth'), sliceView('brief', 'working')])
  expect(shown).toEqual([])
})

test('a pause is told unless the person made it, and so is the end, with a failing suite', () => {
  const { shown, settle } = watch()
  settle([], { state: 'paused', pause: { kind: 'person', message: 'Paused.' } })
  settle([], { state: 'paused', pause: { kind: 'provider', message: 'The rate limit was reached.' } })
  settle([sliceView('auth', 'landed')], { state: 'finished', suite: 'failed' })
  expect(shown).toMatchObject([
    { title: 'Logger is paused', body: 'The rate limit was reached.' },
    { title: 'Logger is finished', body: '1 of 1 slices landed. The suite fails.' },
  ])
})

test('an unverified result is never announced as passed', () => {
  const { shown, settle } = watch()
  settle([sliceView('docs', 'ready', { verdict: 'unverified' })])
  expect(shown[0].body).toBe('The agent finished, and nothing proves the change.')
})
