import { warn } from '@shop/logger'

export function rate(grams) {
  if (grams > 30_000) warn('too heavy for a parcel')
  const cents = 400 + 100 * Math.ceil(grams / 1000)
  console.log('rate', grams, cents)
  return cents
}
