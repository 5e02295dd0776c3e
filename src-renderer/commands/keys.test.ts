import { readFileSync } from 'node:fs'
import { format, resolveConfig } from 'prettier'
import { expect, test } from 'vitest'
import { keyLabel, keyOf, winsOverTyping } from './keys'
import { boundKey, isReserved, rebind } from './rebind'
import { COMMANDS, COMMAND_IDS } from './table'

const press = (key, code, ...held) => ({
  key,
  code,
  ...Object.fromEntries(['meta', 'ctrl', 'alt', 'shift'].map((name) => [`${name}Key`, held.includes(name)])),
})

test('on Linux plain Ctrl names the same command as Ctrl+Shift, but leaves a terminal its keys', () => {
  const [plain, shifted] = [press('k', 'KeyK', 'ctrl'), press('K', 'KeyK', 'ctrl', 'shift')]
  expect([keyOf(plain, 'linux'), keyOf(shifted, 'linux')]).toEqual(['Mod+K', 'Mod+K'])
  expect([winsOverTyping(plain, 'linux'), winsOverTyping(shifted, 'linux')]).toEqual([false, true])
})

test('keys work on other layouts, and with Option on a Mac', () => {
  expect(keyOf(press('л', 'KeyK', 'ctrl', 'shift'), 'linux')).toBe('Mod+K')
  expect(keyOf(press('k', 'KeyV', 'meta'), 'mac')).toBe('Mod+K')
  expect(keyOf(press('˚', 'KeyK', 'meta', 'alt'), 'mac')).toBe('Mod+Alt+K')
})

test('a key that is given away leaves its old command, and giving it back leaves no trace', () => {
  const { keys, takenFrom } = rebind({}, 'run.pause', 'Mod+K')
  expect(takenFrom).toEqual(['slice.commit'])
  expect([boundKey(keys, 'run.pause'), boundKey(keys, 'slice.commit')]).toEqual(['Mod+K', null])
  expect(rebind(keys, 'slice.commit', 'Mod+K').keys).not.toHaveProperty(['slice.commit'])
})

test('no default key is one that editing needs', () => {
  expect(COMMAND_IDS.filter((id) => isReserved(COMMANDS[id].key ?? ''))).toEqual([])
})

// After a change to the table, `npx vitest run src-renderer/commands -u` rewrites the page.
test('docs/keys.md lists the command table', async () => {
  const file = new URL('../../docs/keys.md', import.meta.url).pathname
  const [introduction] = readFileSync(file, 'utf8').split('\n## Commands\n')
  const label = (key, platform) => (key ? `\`${keyLabel(key, platform)}\`` : '')
  const sections = [...new Set(COMMAND_IDS.map((id) => COMMANDS[id].group))].map((group) => {
    const rows = Object.values(COMMANDS)
      .filter((row) => row.group === group)
      .map(({ title, key }) => `| ${title.replace(/…$/, '')} | ${label(key, 'mac')} | ${label(key, 'linux')} |`)
    return [`### ${group}\n`, '| Command | macOS | Linux |', '|---|---|---|', ...rows].join('\n')
  })
  const page = `${introduction}\n## Commands\n\n${sections.join('\n\n')}\n`
  await expect(await format(page, { ...(await resolveConfig(file)), filepath: file })).toMatchFileSnapshot(file)
})
