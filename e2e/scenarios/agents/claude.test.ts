import { testAdapter } from '../../support/agents/adapter-tests'

testAdapter('claude', {
  permission: {
    args: ['--permission-mode', 'manual'],
    step: { tool: 'Write', input: { file_path: 'allowed.txt', content: '' } },
    keys: '\r',
  },
  trustKeys: ['\x1b[B', '\r'],
  settingsFile: '.claude/settings.json',
  local: true,
})
