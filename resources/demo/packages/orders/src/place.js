let lastId = 0

export function placeOrder(lines) {
  const id = ++lastId
  console.log('placed', id)
  return { id, lines, state: 'placed' }
}
