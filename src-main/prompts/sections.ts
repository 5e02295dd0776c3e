import type { Plan, PlannedSlice } from '../contract/plan'
import { fenced, plainText } from '../core/plain-text'

/** Fills `{{names}}` in one pass, so that nothing in a value is read as a placeholder. An empty one takes its gap along. */
export function fill(template: string, values: Record<string, string>): string {
  const filled = template.replace(/\{\{(\w+)\}\}(\n\n)?/g, (_all, name: string, gap = '') =>
    values[name] ? `${values[name]}${gap}` : '',
  )
  return plainText(filled).trimEnd()
}

export const paragraphs = (...parts: (string | null | false)[]): string => parts.filter(Boolean).join('\n\n')

export const section = (title: string, body: string | null): string => (body ? `# ${title}\n\n${body}` : '')

export function listBlock(items: readonly string[], most: number): string {
  const more = items.length - most
  return fenced([...items.slice(0, most), ...(more > 0 ? [`… and ${more} more`] : [])].join('\n'))
}

export function amendmentsText(amendments: readonly string[]): string {
  if (amendments.length === 0) return ''
  return paragraphs('The change has been amended. Where they differ, the later text wins.', ...amendments)
}

export function changeText(plan: Plan, amendments: readonly string[]): string {
  return paragraphs(plan.body.replace(/\n+$/, '') || plan.title, amendmentsText(amendments))
}

export function sliceText(slice: PlannedSlice): string {
  return paragraphs(
    `The slice is "${slice.id}". It owns these paths, from the root of the checkout (a leading ! takes paths away):`,
    listBlock(slice.paths, 200),
    slice.notes && `Notes for this slice:\n\n${slice.notes}`,
  )
}

/** Whole files while they fit, then the names of the rest. One huge file does not crowd out the others. */
export function patchBlock(patch: string, length: number): string {
  const shown: string[] = []
  const left: string[] = []
  for (const file of patch.split(/^(?=diff --git )/m)) {
    if (file.length <= length) {
      shown.push(file)
      length -= file.length
    } else left.push(file.slice(0, 300).replace(/^diff --git |\n[^]*/g, ''))
  }
  return paragraphs(
    shown.length > 0 && fenced(shown.join(''), 'diff'),
    left.length > 0 && `These files changed too, but their diffs are too long to show:\n\n${listBlock(left, 100)}`,
  )
}
