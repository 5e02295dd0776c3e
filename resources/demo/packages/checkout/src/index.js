import { warn } from '@shop/logger'
import { charge, invoiceTotal } from '@shop/billing'
import { placeOrder } from '@shop/orders'
import { label, rate } from '@shop/shipping'

export function checkOut(lines, card) {
  if (lines.length === 0) {
    warn('the cart is empty')
    return null
  }
  const grams = lines.reduce((sum, line) => sum + line.grams * line.count, 0)
  console.log('weighed', grams)
  const { paid } = charge(card, invoiceTotal(lines, 0.2) + rate(grams))
  const { id } = placeOrder(lines)
  console.log('sold', id, paid)
  return { paid, tracking: label(id) }
}
