import { warn } from '@shop/logger'

export function refund(order, reason) {
  const { id, state } = order
  if (state === 'refunded') {
    warn(`order ${id} was refunded before`)
    return order
  }
  console.log('refund', id, reason)
  return { ...order, state: 'refunded' }
}
