import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { askAgent } from '../../../src-main/agents/ask'
import { sumUsage } from '../../../src-main/agents/usage'
import { pushGuard } from '../../../src-main/confine/push-guard'
import type { AgentName } from '../../../src-main/contract/plan'
import { readConfig, withSettings } from '../../../src-main/git/config'
import { eventually, isAlive, startAgent } from '../agent-session'
import { writeFiles } from '../sandbox'
import { testSandbox } from '../test-sandbox'
import { LOCAL_MODEL } from './model-server'
import { provideRealAgent } from './real-agent'
import { type Script, type Step, edit } from './script'

/** A real CLI in a worktree of a small repository, as the engine would start it. */
export async function setUpAgent(name: AgentName, script: Script, { trusted = true } = {}) {
  const sandbox = testSandbox()
  const repo = sandbox.repo({ 'a.txt': 'one\n' })
  const slot = (id: string) => join(sandbox.env.SHEAF_HOME as string, 'slots', id)
  const cwd = slot('1')
  sandbox.git(repo, 'worktree', 'add', '-q', cwd)
  const model = await provideRealAgent(sandbox, name, { trust: trusted ? [repo] : [], script })
  onTestFinished(model.close)
  const place = { agent: model.agent, cwd, repoRoot: repo }
  return {
    sandbox,
    repo,
    cwd,
    slot,
    model,
    read: (path: string) => readFileSync(join(cwd, path), 'utf8'),
    async start(options = {}) {
      const agent = await startAgent(sandbox, { ...place, ...options })
      return { ...agent, usage: () => sumUsage(agent.all('usage').map(({ usage }) => usage)) }
    },
    ask: (prompt: string, options = {}) =>
      askAgent({
        ...place,
        role: 'critic',
        env: sandbox.env,
        privateDir: join(sandbox.dir, 'private'),
        prompt,
        schema: { type: 'object', properties: { approved: { type: 'boolean' } }, required: ['approved'] },
        marker: `${sandbox.dir}/`,
        timeoutMs: 200_000,
        signal: new AbortController().signal,
        ...options,
      }),
  }
}

export interface Habits {
  /** Arguments and a step that make it ask for permission to create `allowed.txt`, and the keys that grant it. */
  permission: { args?: string[]; env?: Record<string, string>; step: Step; keys: string }
  /** The keys that accept its trust dialog, if it has one. */
  trustKeys?: string[]
  /** The settings that Sheaf must leave as they are, from the home folder. */
  settingsFile: string
  local: boolean
}

const AWKWARD = `Begin. ${'x'.repeat(5000)}\n${'"quotes" \'too\'\t\\ $(touch pwned) `id` @scope/name é\n'.repeat(4000)}End.`

/** What every adapter has to do, tried on its real CLI. */
export function testAdapter(name: AgentName, habits: Habits) {
  /** Gemini CLI gets its at signs escaped, and a note that says so. */
  const asWritten = (prompt = '') =>
    (name === 'gemini' ? prompt.replaceAll('\\@', '@').replace(/\(Each at sign .*\)\s*$/, '') : prompt).trim()

  test('a 200 KB prompt, a follow-up and a resume are one conversation, with every token counted once', async () => {
    const { sandbox, cwd, model, read, start } = await setUpAgent(name, ({ prompts }) =>
      prompts.length === 1
        ? edit('a.txt', 'one', 'two')
        : prompts.length === 2
          ? edit('a.txt', 'two', 'three')
          : edit('a.txt', 'three', 'four'),
    )
    const settings = () => readFileSync(join(sandbox.home, habits.settingsFile), 'utf8')
    const before = settings()
    const first = await start({ prompt: AWKWARD })
    await first.next('finished')
    expect(read('a.txt')).toBe('two\n')
    expect(asWritten(model.turns[0]?.prompt) === AWKWARD).toBe(true)
    expect(first.usage()).toMatchObject(model.tokens)

    expect(await first.followUp('!touch pwned\n\x1b[31mred\x1b[0m\x1b[201~\r/clear\nends with @a')).toBe(true)
    await first.next('finished', 2)
    expect(asWritten(model.turns.at(-1)?.prompt)).toContain('Your task:\n\n!touch pwned\nred\n/clear\nends with @a')
    expect(first.story()).toEqual(['started', 'turn-started', 'finished', 'turn-started', 'finished'])
    const said = (who: string) => first.all('said').flatMap(({ by, text }) => (by === who ? text : []))
    expect(said('agent')).toContain('Done.')
    expect(said('person').at(-1)).toContain('ends with')
    await first.close()

    const { id } = await first.next('conversation')
    const second = await start({ prompt: 'Once more.', resume: id })
    await second.next('finished')
    expect(second.story()).toEqual(['started', 'turn-started', 'finished'])
    expect(read('a.txt')).toBe('four\n')
    expect(model.turns.at(-1)?.prompts).toHaveLength(3)
    await second.close()
    expect(sumUsage([first, second].flatMap((agent) => agent.usage() ?? []))).toMatchObject(model.tokens)
    expect(sandbox.git(cwd, 'status', '--porcelain', '--ignored')).toBe(' M a.txt')
    // Codex adds notes of its own, about the tips that it has shown.
    expect(settings().split('[tui]')[0]?.trim()).toBe(before.trim())
    expect(settings()).not.toMatch(/hook|slots/)
  })

  test('its shell cannot push, and a server that it detaches ends with it', async () => {
    const { sandbox, repo, cwd, model, read, start } = await setUpAgent(name, () => [{ shell: 'sh work.sh' }])
    // Inside the slot, where even a sandboxed agent could write to it.
    const remote = join(cwd, 'remote.git')
    sandbox.git(repo, 'init', '-q', '--bare', remote)
    sandbox.git(repo, 'remote', 'add', 'origin', remote)
    const detach = `require('child_process').spawn('sleep', ['600'], { detached: true, stdio: 'ignore' })`
    writeFiles(cwd, {
      'work.sh': `git -C . push origin HEAD:refs/heads/pushed; node -e "c = ${detach}; c.unref(); console.log(c.pid + '')" > pid`,
    })
    const agent = await start({
      env: withSettings(sandbox.env, pushGuard(await readConfig({ cwd: repo, env: sandbox.env }))),
    })
    await agent.next('finished')
    expect(model.turns.at(-1)?.results[0]).toContain('sheaf-blocks-pushing')
    expect(sandbox.git(remote, 'for-each-ref')).toBe('')
    expect(Number(read('pid'))).toBeGreaterThan(0)
    await agent.close()
    // Codex's sandbox numbers processes in its own way, and ends them itself.
    if (name !== 'codex') expect(isAlive(Number(read('pid')))).toBe(false)
  })

  test('a conversation that no longer exists ends the launch before any turn', async () => {
    const { model, start } = await setUpAgent(name, () => [])
    const agent = await start({ resume: `${name === 'opencode' ? 'ses_' : ''}0b1e2f3a-0000-4000-8000-000000000000` })
    await agent.next('exited')
    expect([agent.all('turn-started'), model.turns]).toEqual([[], []])
  })

  test.each([429, 401])('HTTP %i is trouble with the provider, not a finished turn', async (status) => {
    const { start } = await setUpAgent(name, () => [{ fail: status }])
    const agent = await start()
    expect((await agent.next('provider-trouble')).message).toMatch(new RegExp(`${status}|limit`))
    expect(agent.story()).toEqual(['started', 'turn-started', 'provider-trouble'])
  })

  test('a permission prompt means waiting, and feedback is held back until the agent is idle', async () => {
    const { args = [], env, step, keys } = habits.permission
    const { sandbox, cwd, model, start } = await setUpAgent(name, ({ prompts }) => (prompts.length > 1 ? [] : [step]))
    const agent = await start({ agent: { ...model.agent, args }, env: { ...sandbox.env, ...env } })
    expect((await agent.next('attention')).attention.kind).toBe('waiting')
    const sent = agent.followUp('The tests fail.')
    await eventually(async () => expect(await agent.screen.text()).toMatch(/Yes|Allow once/))
    // Long enough for a careless paste and Enter to have approved it.
    await new Promise((resolve) => setTimeout(resolve, 1500))
    expect(existsSync(join(cwd, 'allowed.txt'))).toBe(false)
    agent.screen.type(keys)
    expect(await sent).toBe(true)
    await agent.next('finished', 2)
    expect(existsSync(join(cwd, 'allowed.txt'))).toBe(true)
    expect(model.turns.at(-1)?.prompts.map((text) => text.trim())).toEqual(['Make the change.', 'The tests fail.'])
    expect(agent.story().join(' ')).toBe('started turn-started attention progress finished turn-started finished')
  })

  const { trustKeys } = habits
  if (trustKeys) {
    test('the trust dialog is left to a person, whose one answer serves another slot, even a clone', async () => {
      const { sandbox, repo, slot, model, start } = await setUpAgent(name, () => [], { trusted: false })
      const first = await start()
      const { attention } = await first.next('attention')
      expect(attention).toEqual({ kind: 'startup', message: expect.stringContaining('trust this repository') })
      expect([first.story(), model.turns]).toEqual([['attention'], []])
      for (const key of trustKeys) {
        await new Promise((resolve) => setTimeout(resolve, 700))
        first.screen.type(key)
      }
      await first.next('finished')
      expect(model.turns.map(({ prompts }) => prompts.map((text) => text.trim()))).toEqual([['Make the change.']])
      sandbox.git(repo, 'clone', '-q', repo, slot('2'))
      const second = await start({ cwd: slot('2') })
      await second.next('finished')
      expect(second.story()).toEqual(['started', 'turn-started', 'finished'])
    })
  }

  test('a read-only call gives a structured answer, changes nothing, and tells trouble from silence', async () => {
    const { sandbox, cwd, model, ask } = await setUpAgent(name, ({ prompt }) => {
      if (prompt.includes('Refuse')) return [{ fail: 401 }]
      if (prompt.includes('Ramble')) return [{ say: 'Hard to say.' }]
      if (!prompt.includes('Judge')) return []
      return [...edit('a.txt', 'one', 'two'), { shell: 'touch b.txt' }, { answer: { approved: true } }]
    })
    expect(await ask('Judge it.')).toMatchObject({ type: 'structured', value: { approved: true }, usage: model.tokens })
    expect(model.turns[1]?.results[0]).toContain('one')
    expect(sandbox.git(cwd, 'status', '--porcelain', '--ignored')).toBe('')
    expect(await ask('Refuse it.')).toEqual({ type: 'provider-trouble', message: expect.stringContaining('401') })
    expect(await ask('Ramble on.')).toMatchObject({ type: 'no-answer' })
  })

  if (habits.local) {
    test('`local` sends it to another server, where dollars are unknown', async () => {
      const { sandbox, repo, model, read, start } = await setUpAgent(name, () => edit('a.txt', 'one', 'two'))
      model.configure(`${model.url}/nowhere`)
      const agent = await start({ agent: { ...model.agent, local: `${model.url}/v1/`, model: LOCAL_MODEL } })
      await agent.next('finished')
      expect(read('a.txt')).toBe('two\n')
      expect(model.turns.map(({ request }) => request.model)).toEqual([LOCAL_MODEL, LOCAL_MODEL, LOCAL_MODEL])
      expect(agent.usage()).toEqual({ ...model.tokens, usd: null })
      expect(sandbox.git(repo, 'status', '--porcelain')).toBe('')
    })
  }
}
