import { setTimeout as sleep } from 'node:timers/promises'

const asked = Number.parseFloat(process.env.SHEAF_DEMO_PACE)
const PACE = asked >= 0 ? asked : 1

const styled = (code) => (text) => `\x1b[${code}m${text}\x1b[0m`
const bold = styled('1')
const blue = styled('34')
const yellow = styled('33')
export const dim = styled('90')
export const red = styled('31')

export function say(text = '') {
  process.stdout.write(`${text}\n`)
}

/** Time for a person to read along. */
export const pause = (seconds) => sleep(seconds * 1000 * PACE * (0.7 + Math.random() * 0.6))

export async function step(verb, subject) {
  say()
  say(`${blue('●')} ${bold(verb)} ${subject}`)
  await pause(0.7)
}

export async function showChange(removed, added) {
  const lines = (text) => (text === '' ? [] : text.trimEnd().split('\n'))
  for (const line of lines(removed)) say(`\x1b[31m- ${line}\x1b[0m`)
  for (const line of lines(added)) say(`\x1b[32m+ ${line}\x1b[0m`)
  await pause(0.6)
}

/** Asks a person to choose, and returns the index of the answer. */
export async function choose(question, answers, notification) {
  say()
  say(bold(question))
  say()
  let at = 0
  const draw = () =>
    answers.forEach((answer, index) => {
      const line = `${index + 1}. ${answer}`
      say(`\x1b[K${index === at ? yellow(`❯ ${line}`) : `  ${line}`}`)
    })
  process.stdin.setRawMode(true)
  draw()
  // A terminal notification is how an agent tells Sheaf that it is waiting.
  process.stdout.write(`\x1b]9;${notification}\x07`)
  for await (const keys of process.stdin.setEncoding('utf8')) {
    if (keys.includes('\x03')) process.exit(130)
    const numbered = answers.findIndex((_, index) => keys.startsWith(String(index + 1)))
    if (numbered >= 0) at = numbered
    else if (/^\x1b[[O]A/.test(keys)) at = Math.max(at - 1, 0)
    else if (/^\x1b[[O]B/.test(keys)) at = Math.min(at + 1, answers.length - 1)
    process.stdout.write(`\x1b[${answers.length}A`)
    draw()
    if (numbered >= 0 || keys.includes('\r')) break
  }
  return at
}
