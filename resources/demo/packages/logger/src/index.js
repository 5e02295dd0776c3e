export function warn(message) {
  console.log('WARN', message)
}
