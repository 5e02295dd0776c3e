/** Returns what `action` writes to standard output. */
export function captureOutput(action) {
  const write = process.stdout.write
  let output = ''
  process.stdout.write = (text) => Boolean((output += text))
  try {
    action()
  } finally {
    process.stdout.write = write
  }
  return output
}
