import { readFileSync, readdirSync } from 'node:fs'
import { format } from 'prettier'
import { expect, test } from 'vitest'
import { readSpec } from './read'
import { frontMatterJsonSchema } from './schema'
import { SPEC_TEMPLATE } from './template'

const PAGE = readFileSync('docs/spec.md', 'utf8')
const schema = frontMatterJsonSchema()

function rowsUnder(heading) {
  const section = PAGE.split(`## ${heading}\n`)[1].split('\n## ')[0]
  return [...section.matchAll(/^\| (`.*)/gm)].map(([, row]) => row.split('|').map((cell) => cell.trim()))
}

const keysUnder = (heading) => rowsUnder(heading).flatMap(([keys]) => keys.match(/\w+/g))
const keysOf = (shape) => (shape.anyOf ? shape.anyOf.flatMap(keysOf) : Object.keys(shape.properties ?? {}))

test('the page lists exactly the keys that the validator takes', () => {
  expect(new Set(keysUnder('Keys'))).toEqual(new Set(keysOf(schema)))
  expect(new Set(keysUnder('Slice keys'))).toEqual(new Set(keysOf(schema.properties.slices.additionalProperties)))
  expect(new Set(keysUnder('Agent keys'))).toEqual(new Set(keysOf(schema.properties.agent)))
})

test('writing out the defaults on the page changes nothing', () => {
  const written = rowsUnder('Keys').flatMap(([key, value]) =>
    value.startsWith('`') ? `${key}: ${value}`.replaceAll('`', '') : [],
  )
  const read = (lines) => ({ ...readSpec(`---\n${lines.join('\n')}\n---\n# T`, 'spec.md'), where: null })
  expect(written.length).toBeGreaterThan(10)
  expect(read(written)).toEqual(read([]))
})

test('every example is a valid spec', () => {
  const blocks = [...PAGE.matchAll(/```(yaml|markdown)\n([^]*?)```\n/g)]
  const specs = [
    ...blocks.map(([, language, text]) => (language === 'yaml' ? `---\n${text}---\n# T` : text)),
    ...readdirSync('examples').map((name) => readFileSync(`examples/${name}`, 'utf8')),
    SPEC_TEMPLATE.replace(/^# (?=\w+:\s| {2})/gm, ''),
  ]
  expect(specs.length).toBeGreaterThan(5)
  for (const text of specs) {
    const { find, agents, slices } = readSpec(text, 'example.md')
    expect(find ?? agents ?? slices[0]).toBeDefined()
  }
})

test('the JSON Schema is up to date; `vitest run spec/docs -u` writes it', async () => {
  const text = await format(JSON.stringify(schema), { parser: 'json', printWidth: 120 })
  await expect(text).toMatchFileSnapshot('../../docs/spec.schema.json')
})
