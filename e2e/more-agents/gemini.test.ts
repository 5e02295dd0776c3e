import { testAdapter } from '../support/agents/adapter-tests'

testAdapter('gemini', {
  permission: {
    args: ['--approval-mode', 'default'],
    step: { tool: 'write_file', input: { file_path: 'allowed.txt', content: 'yes' } },
    keys: '\r',
  },
  trustKeys: ['\r'],
  settingsFile: '.gemini/settings.json',
  local: false,
})
