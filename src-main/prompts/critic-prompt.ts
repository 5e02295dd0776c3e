import template from '../../resources/prompts/critic.md?raw'
import type { Plan, PlannedSlice } from '../contract/plan'
import { changeText, fill, patchBlock, sliceText } from './sections'

const PATCH_LENGTH = 150_000

interface CriticPromptInput {
  plan: Plan
  slice: PlannedSlice
  amendments: readonly string[]
  patch: string
}

export function criticPrompt({ plan, slice, amendments, patch }: CriticPromptInput): string {
  const values = {
    change: changeText(plan, amendments),
    slice: sliceText(slice),
    patch: patchBlock(patch, PATCH_LENGTH),
  }
  return `${fill(template, values)}\n`
}
