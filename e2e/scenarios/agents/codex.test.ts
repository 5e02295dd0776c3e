import { testAdapter } from '../../support/agents/adapter-tests'

testAdapter('codex', {
  permission: {
    args: ['-a', 'on-request'],
    step: {
      tool: 'exec_command',
      input: {
        cmd: 'touch allowed.txt',
        login: false,
        sandbox_permissions: 'require_escalated',
        justification: 'May I?',
      },
    },
    keys: '\r',
  },
  trustKeys: ['\r'],
  settingsFile: '.codex/config.toml',
  local: true,
})
