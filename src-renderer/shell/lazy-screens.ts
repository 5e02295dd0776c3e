import { type ComponentType, lazy } from 'react'
import type { CandidateView, SliceView } from '../../src-main/contract/run'

const modules = import.meta.glob([
  '../features/plan/PlanScreen.tsx',
  '../features/review/ReviewScreen.tsx',
  '../features/compare/CompareScreen.tsx',
  '../diff/DiffTab.tsx',
])

function screen<Props>(path: string, name: string): ComponentType<Props> {
  return lazy(async () => {
    const module = (await modules[`${path}/${name}.tsx`]?.()) as Record<string, ComponentType<Props>> | undefined
    return { default: module?.[name] ?? (() => null) }
  })
}

// These bring Monaco with them, so each loads when it is first shown.
export const PlanScreen = screen<object>('../features/plan', 'PlanScreen')
export const ReviewScreen = screen<object>('../features/review', 'ReviewScreen')
export const CompareScreen = screen<{ slice: SliceView }>('../features/compare', 'CompareScreen')
export const DiffTab = screen<{ slice: SliceView; candidate: CandidateView }>('../diff', 'DiffTab')
