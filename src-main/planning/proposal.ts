import { z } from 'zod'
import { refuse } from '../contract/problem'
import { orNull } from '../core/plan/lists'
import type { Spec } from '../core/plan/types'
import { type Values, openSpec } from '../spec/edit'
import { readFrontMatter } from '../spec/front-matter'
import { firstHeading } from '../spec/read'
import { splitSpec } from '../spec/text'

const names = z.array(z.string()).default([])

const answer = z.object({
  summary: z
    .string()
    .default('')
    .describe('Two or three sentences for the person: what you found and why you sliced it so.'),
  title: z.string().default('').describe('The change in a few words, as a commit subject.'),
  guidance: z
    .string()
    .default('')
    .describe('Markdown that every agent gets: the exact new interface, with a before and after.'),
  find: z.string().nullable().default(null),
  include: names,
  exclude: names,
  order: z.enum(['dependencies', 'parallel']).default('dependencies').describe('parallel when no interface changes.'),
  slices: z.array(
    z.object({
      id: z.string(),
      paths: names.describe('Empty for an id that exists already.'),
      merge: names,
      after: names,
      first: z.boolean().default(false),
      skip: z.boolean().default(false),
      notes: z.string().default(''),
    }),
  ),
})

/** Every field is required and none has a default, as the strictest CLI demands. */
export const answerSchema = (): object =>
  z.toJSONSchema(answer, { target: 'draft-7', override: ({ jsonSchema }) => delete jsonSchema.default })

/** What a planner suggests, in the front matter's terms. */
export interface Proposal {
  summary: string
  title: string
  guidance: string
  values: Values
  /** Null leaves the spec's slices as they are. */
  slices: Map<string, Values> | null
}

/** Who works, what it may cost and what may be waived are for the person to say. */
const PERSONAL = ['agent', 'critic', 'budget', 'allow', 'hooks', 'land', 'copy', 'base', 'workers', 'candidates']
const PLANNED = { paths: null, merge: null, after: null, first: null, notes: null }
const GUIDANCE_HEADING = '## Guidance from planning'

const impersonal = (values: Values): Values =>
  Object.fromEntries(Object.entries(values).filter(([key]) => !PERSONAL.includes(key)))

export function fromStructured(value: unknown): Proposal {
  const read = answer.safeParse(value)
  if (!read.success) refuse('bad-answer', z.prettifyError(read.error), 'Answer in the form of the schema.')
  const { summary, title, guidance, find, include, exclude, order, slices } = read.data
  const entries = slices.map(({ id, paths, merge, after, first, skip, notes }): [string, Values] => [
    id.trim(),
    {
      paths: orNull(paths),
      merge: orNull(merge),
      after: orNull(after),
      first: first || null,
      notes: notes.trim() || null,
      ...(skip && { skip }),
    },
  ])
  if (new Map(entries).size < entries.length) refuse('bad-answer', 'Two slices have the same id.', 'Name each once.')
  const values = {
    find: find || null,
    include: orNull(include),
    exclude: orNull(exclude),
    order: order === 'parallel' ? order : null,
  }
  return { summary, title, guidance, values, slices: new Map(entries) }
}

/** From a `command` agent, which writes front matter with or without its fences. */
export function fromFrontMatter(written: string): Proposal {
  const source = "the planner's answer"
  const parts = splitSpec(
    /^\s*---[^]*\n---/.test(written) ? written : `---\n${written.replace(/^\s*---\n/, '')}\n---\n`,
    source,
  )
  const { slices, ...values } = readFrontMatter(parts, source).values
  if (!slices && Object.keys(values).length === 0) refuse('bad-answer', 'The answer is empty.', 'Write front matter.')
  const ignored = PERSONAL.filter((key) => key in values)
  return {
    summary: ignored.length > 0 ? `Left out, since they are yours to set: ${ignored.join(', ')}.` : '',
    title: '',
    guidance: '',
    values: impersonal(values),
    slices: slices ? new Map(Object.entries(slices).map(([id, slice]) => [id, impersonal(slice ?? {})])) : null,
  }
}

/** The spec with the proposal in place of the earlier slicing. Comments and the person's other settings stay. */
export function withProposal(text: string, path: string, spec: Spec, proposal: Proposal): string {
  const editor = openSpec(text, path)
  editor.set(proposal.values)
  for (const { id, paths, skip } of proposal.slices ? spec.slices : []) {
    if (proposal.slices?.has(id) || skip) continue
    editor.setSlice(id, PLANNED)
    if (paths.length > 0 || editor.keysOf(id).length === 0) editor.removeSlice(id)
  }
  for (const [id, values] of proposal.slices ?? []) editor.setSlice(id, { ...PLANNED, ...values })
  const title = proposal.title.replace(/\s+/g, ' ').trim()
  const guidance = proposal.guidance.trim().replace(/^(#{1,2}) /gm, '### ')
  let { body } = splitSpec(text, path)
  if (title && firstHeading(body) === null) body = `# ${title}\n\n${body.trimStart()}`
  if (guidance) {
    const own = body.split(/^(?=#{1,2} )/m).filter((section) => !section.startsWith(GUIDANCE_HEADING))
    body = `${own.join('').trimEnd()}\n\n${GUIDANCE_HEADING}\n\n${guidance}\n`
  }
  return editor.text(body)
}
