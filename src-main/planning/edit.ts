import type { PlanEdit } from '../contract/plan-draft'
import { refuse } from '../contract/problem'
import { isInside, literalGlob } from '../core/ownership'
import { coveredDirs, idsOf } from '../core/plan/directories'
import { commonDir, dirGlob, joinPath, parentOf, relativeTo } from '../core/plan/globs'
import { distinct, groupBy, orNull } from '../core/plan/lists'
import { checkSliceId } from '../core/plan/parts'
import { isSource } from '../core/plan/path-kinds'
import type { Part } from '../core/plan/types'
import type { Repo } from '../git/repository'
import { type SpecEditor, type Values, openSpec } from '../spec/edit'
import { type Planned, planInFull } from './plan'

const keyOf = (part: Part): string => part.spec?.id ?? part.id

/** The parts of a slice, or the one part that an id names when it has no slice. */
function partsOf({ members, division }: Planned, id: string): Part[] {
  const ids = Object.hasOwn(members, id) ? members[id] : undefined
  return (ids ?? [id]).map((member) => division.named(member))
}

/** An entry with nothing in it would give a package a slice of its own accord, so it goes. */
function change(editor: SpecEditor, part: Part, values: Values): void {
  editor.setSlice(keyOf(part), values)
  if (Object.keys(values).length > 0 && editor.keysOf(keyOf(part)).length === 0) editor.removeSlice(keyOf(part))
}

function setSlices(editor: SpecEditor, planned: Planned, ids: string[], values: Values): void {
  for (const id of ids) {
    // Paths go to one part, since two that ask for the same would be tied together for good.
    const { paths, ...shared } = values
    partsOf(planned, id).forEach((part, index) => {
      if (index === 0) change(editor, part, values)
      else if (paths === undefined || Object.keys(shared).length > 0) change(editor, part, shared)
    })
  }
}

/** Takes these parts out of every `after` or `merge` list of the holders. */
function forget(
  editor: SpecEditor,
  { division }: Planned,
  key: 'after' | 'merge',
  gone: Part[],
  holders: Part[],
): void {
  for (const holder of holders) {
    const names = holder.spec?.[key] ?? []
    const left = names.filter((name) => !gone.includes(division.named(name)))
    if (left.length < names.length) change(editor, holder, { [key]: orNull(left) })
  }
}

function merge(editor: SpecEditor, planned: Planned, ids: string[]): void {
  const [first, ...rest] = distinct(ids.toSorted().flatMap((id) => partsOf(planned, id)))
  if (!first || distinct(ids).length < 2) refuse('bad-edit', 'A merge takes two slices or more.', 'Select another one.')
  editor.setSlice(keyOf(first), { merge: distinct([...(first.spec?.merge ?? []), ...rest.map(({ id }) => id)]) })
}

function unmerge(editor: SpecEditor, planned: Planned, id: string, parts: Part[]): void {
  if (parts.some(({ spec }) => spec?.merge.length)) return forget(editor, planned, 'merge', parts, parts)
  const reason = planned.plan.warnings.find(({ code, slice }) => slice === id && /^(cycle|overlap|grouped)$/.test(code))
  const hints: Record<string, string> = {
    cycle: 'If no interface changes, set `order: parallel`.',
    overlap: 'Change their `paths` so that they no longer overlap.',
  }
  const hint = hints[reason?.code ?? ''] ?? 'Raise `maxSlices`.'
  refuse('bad-edit', `${id} cannot be split. ${reason?.message ?? ''}`.trim(), hint)
}

/** Gives each directory with work a slice of its own, at the first level where the work lies in several. */
function divide(editor: SpecEditor, planned: Planned, part: Part): void {
  const { facts, division } = planned
  const affected = part.files.filter((file) => facts.affected.has(file))
  const work = affected.filter(isSource).length > 1 ? affected.filter(isSource) : affected
  const top = commonDir(work.map(parentOf))
  const children = distinct(work.map((file) => joinPath(top, relativeTo(top, file).split('/')[0] ?? '')))
  if (children.length < 2) {
    refuse('bad-edit', `${part.id} has too few files to change to be split.`, 'Add a slice with the paths you want.')
  }
  const folders = children.filter((child) => !work.includes(child))
  // With no folders to go by, two halves of the files.
  const pieces =
    folders.length > 0
      ? [...idsOf(folders)].map(([dir, name]) => ({
          name,
          dir,
          files: part.files.filter((file) => isInside(dir, file)),
        }))
      : [{ name: '2', dir: null, files: work.slice(Math.ceil(work.length / 2)) }]
  // The slice keeps its loose files or, with none, its first folder.
  if (folders.length === children.length) pieces.shift()
  const dirs = [
    ...folders,
    ...distinct(part.files.map(parentOf)).filter((dir) => !folders.some((folder) => isInside(folder, dir))),
  ]
  const tests = groupBy(coveredDirs(dirs, part.files, facts.testImports), ([, dir]) => dir)
  const taken = new Set(division.parts.map(({ id }) => id.toLowerCase()))
  const added = pieces.map(({ name, dir, files }) => {
    let id = `${part.id}-${name}`
    for (let count = 2; taken.has(id.toLowerCase()); count++) id = `${part.id}-${name}-${count}`
    taken.add(id.toLowerCase())
    const isWhole = dir !== null && facts.files.filter((file) => isInside(dir, file)).length === files.length
    const covering = (tests.get(dir ?? '') ?? []).map(([test]) => literalGlob(test))
    return { id, paths: [...(isWhole ? [dirGlob(dir)] : files.map(literalGlob)), ...covering] }
  })
  if (part.spec?.paths.length) {
    const holes = added.flatMap(({ paths }) => paths.map((glob) => `!${glob}`))
    editor.setSlice(keyOf(part), { paths: [...part.spec.paths, ...holes] })
  }
  for (const { id, paths } of added) {
    if (part.spec) editor.copySlice(keyOf(part), id)
    editor.setSlice(id, { paths, merge: null })
  }
  for (const holder of division.parts) {
    const after = holder.spec?.after ?? []
    if (!after.some((name) => division.named(name) === part)) continue
    editor.setSlice(keyOf(holder), { after: [...after, ...added.map(({ id }) => id)] })
  }
}

function order(editor: SpecEditor, planned: Planned, ids: string[]): void {
  const slices = distinct(ids).map((id) => partsOf(planned, id))
  const all = slices.flat()
  slices.forEach((parts, index) => {
    for (const part of parts) {
      const others = (part.spec?.after ?? []).filter((name) => !all.includes(planned.division.named(name)))
      const previous = part === parts[0] ? slices[index - 1]?.[0]?.id : undefined
      if (part.spec || previous) change(editor, part, { after: orNull(previous ? [...others, previous] : others) })
    }
  })
}

function add(editor: SpecEditor, { division }: Planned, { id, paths, notes }: PlanEdit & { type: 'add' }): void {
  const name = id.trim()
  checkSliceId(name, '')
  if (division.parts.some((part) => part.id.toLowerCase() === name.toLowerCase())) {
    refuse('duplicate-slice', `There is already a slice or package called ${name}.`, 'Choose another id.')
  }
  const globs = paths.map((path) => path.trim()).filter(Boolean)
  if (globs.length === 0) refuse('bad-path', 'The new slice has no paths.', 'Give one, such as packages/api/**.')
  editor.setSlice(name, { paths: globs, notes: notes?.trim() || null })
}

function reset(editor: SpecEditor, planned: Planned, ids: string[]): void {
  const parts = ids.flatMap((id) => partsOf(planned, id))
  const others = planned.division.parts.filter((part) => !parts.includes(part))
  const gone = parts.filter(({ custom }) => custom)
  forget(editor, planned, 'after', gone, others)
  forget(editor, planned, 'merge', parts, others)
  for (const part of parts) editor.removeSlice(keyOf(part))
}

function apply(editor: SpecEditor, planned: Planned, edit: PlanEdit): void {
  switch (edit.type) {
    case 'set':
      return editor.set(edit.values)
    case 'slices':
      return setSlices(editor, planned, edit.ids, edit.values)
    case 'merge':
      return merge(editor, planned, edit.ids)
    case 'order':
      return order(editor, planned, edit.ids)
    case 'add':
      return add(editor, planned, edit)
    case 'reset':
      return reset(editor, planned, edit.ids)
    case 'split': {
      const parts = partsOf(planned, edit.id)
      return parts.length === 1 && parts[0]
        ? divide(editor, planned, parts[0])
        : unmerge(editor, planned, edit.id, parts)
    }
  }
}

/** The spec with an edit written into its front matter. An edit that would leave no valid plan is refused. */
export async function editSpec(repo: Repo, text: string, specPath: string, edit: PlanEdit): Promise<string> {
  const editor = openSpec(text, specPath)
  apply(editor, await planInFull(repo, text, specPath), edit)
  const edited = editor.text()
  await planInFull(repo, edited, specPath)
  return edited
}
