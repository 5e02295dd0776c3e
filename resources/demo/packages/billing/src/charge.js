import { warn } from '@shop/logger'

export function charge(card, cents) {
  if (cents <= 0) {
    warn('nothing to charge')
    return { paid: 0 }
  }
  const last4 = card.number.slice(-4)
  console.log('charged', cents, last4)
  return { paid: cents, last4 }
}
