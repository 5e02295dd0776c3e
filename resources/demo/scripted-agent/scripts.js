import { readFileSync } from 'node:fs'
import { create, edit, read } from './files.js'
import { choose, dim, pause, red, say, step } from './screen.js'

const { SHEAF_ATTENDED, SHEAF_CANDIDATE, SHEAF_PROMPT_FILE, SHEAF_ROLE } = process.env
const firstAttempt = SHEAF_ROLE === 'implement'

/** The change from a call that lists values to one that names them. */
const call = (event, values) => [`console.log('${event}', ${values})`, `logger.info('${event}', { ${values} })`]

/** Makes a mistake that a real test catches, and puts it right on a later attempt. */
async function stumble(file, [before, right], wrong, test) {
  if (firstAttempt) return edit(file, [before, wrong])
  if (read(file).includes(wrong) && readFileSync(SHEAF_PROMPT_FILE, 'utf8').includes(test)) {
    say()
    say(`${red('✕')} ${test}`)
    await pause(1)
    await step('Read', file)
  }
  return edit(file, [wrong, right], [before, right])
}

const LOGGER = `function write(level, event, fields = {}) {
  const line = { level, event, ...fields }
  process.stdout.write(JSON.stringify(line) + '\\n')
}

export const logger = {
  info: (event, fields) => write('info', event, fields),
  warn: (event, fields) => write('warn', event, fields),
}
`

const LOGGER_TEST = `import assert from 'node:assert/strict'
import { test } from 'node:test'
import { logger } from '../src/index.js'
import { captureOutput } from '../src/testing.js'

test('an event is one line of JSON', () => {
  const output = captureOutput(() => logger.info('sold', { id: 7 }))
  assert.deepEqual(JSON.parse(output), { level: 'info', event: 'sold', id: 7 })
})
`

const BILLING_EVENTS = `import { logger } from '@shop/logger'

export function logCharge(cents, last4) {
  logger.info('charged', { cents, last4 })
}

export function logInvoice(net, tax) {
  logger.info('invoice', { net, tax })
}
`

const charged = call('charged', 'cents, last4')
const invoice = call('invoice', 'net, tax')

/** Best of three: one that adds a layer, one that leaks the card number, and one that does just what was asked. */
const BILLING = [
  async () => {
    await create('src/events.js', BILLING_EVENTS)
    if (!read('src/charge.js').includes(charged[0])) return
    await edit(
      'src/charge.js',
      ["'@shop/logger'\n", "'@shop/logger'\nimport { logCharge } from './events.js'\n"],
      [charged[0], 'logCharge(cents, last4)'],
    )
    await edit(
      'src/invoice.js',
      ['export function', "import { logInvoice } from './events.js'\n\nexport function"],
      [invoice[0], 'logInvoice(net, tax)'],
    )
  },
  async () => {
    await stumble(
      'src/charge.js',
      charged,
      "logger.info('charged', { cents, card })",
      'the card number is never logged',
    )
    await edit('src/invoice.js', invoice)
  },
  async () => {
    await edit('src/charge.js', charged)
    await edit('src/invoice.js', invoice)
  },
]

async function howToLogTokens() {
  if (SHEAF_ATTENDED === '1' && process.stdin.isTTY) {
    const answers = ['Leave the token out', 'Log its last four characters']
    return choose('src/token.js logs a secret. What now?', answers, 'asks how to log a token')
  }
  say()
  say('src/token.js logs a secret.')
  say(dim('  Nobody is here to ask, so it is left out.'))
  return 0
}

export const SCRIPTS = {
  async logger() {
    await create('src/logger.js', LOGGER)
    await edit('src/index.js', [
      "export function warn(message) {\n  console.log('WARN', message)\n}",
      "import { logger } from './logger.js'\n\nexport { logger }\nexport const warn = logger.warn",
    ])
    await create('test/logger.test.js', LOGGER_TEST)
  },
  async auth() {
    await edit('src/session.js', call('signed in', 'user'))
    const [before] = call('issued', 'user, token')
    if (!read('src/token.js').includes(before)) return
    const fields = ['user', 'user, token: token.slice(-4)'][await howToLogTokens()]
    await edit('src/token.js', [before, `logger.info('issued', { ${fields} })`])
  },
  billing: () => BILLING[(Number(SHEAF_CANDIDATE) - 1) % BILLING.length](),
  async catalog() {
    await step('Read', 'src/import.js')
    await edit(
      'src/import.js',
      ["console.log('rows', rows.length)", "logger.info('rows', { count: rows.length })"],
      call('imported', 'count'),
    )
    await step('Read', 'src/price.js')
    await edit('src/price.js', call('discount', 'sku, off'))
  },
  checkout: () => edit('src/index.js', call('weighed', 'grams'), call('sold', 'id, paid')),
  async orders() {
    await edit('src/place.js', call('placed', 'id'))
    await stumble(
      'src/refund.js',
      call('refund', 'id, reason'),
      "logger.info('refund', { id })",
      'a refund logs the reason',
    )
  },
  async search() {
    await edit('src/query.js', call('query', 'word, hits'))
    await edit('src/build.js', call('indexed', 'words'))
  },
  async shipping() {
    await step('Read', 'src/rate.js')
    await edit('src/rate.js', call('rate', 'grams, cents'))
    await edit('src/label.js', call('label', 'id, code'))
  },
}
