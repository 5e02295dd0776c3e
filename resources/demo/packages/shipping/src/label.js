export function label(id) {
  const code = `SH${String(id).padStart(6, '0')}`
  console.log('label', id, code)
  return code
}
