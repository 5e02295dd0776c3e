import type { AgentName } from '../contract/plan'
import { claude } from './clis/claude'
import { codex } from './clis/codex'
import { gemini } from './clis/gemini'
import { opencode } from './clis/opencode'
import type { Adapter } from './tui/adapter'

export const ADAPTERS: Record<AgentName, Adapter> = { claude, codex, gemini, opencode }
