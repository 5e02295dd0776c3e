import { testAdapter } from '../support/agents/adapter-tests'

testAdapter('opencode', {
  permission: {
    env: { OPENCODE_CONFIG_CONTENT: '{"permission":{"bash":"ask"}}' },
    step: { shell: 'touch allowed.txt' },
    keys: '\r',
  },
  settingsFile: '.config/opencode/opencode.json',
  local: true,
})
