import { warn } from '@shop/logger'

export function importProducts(csv) {
  const rows = csv.trim().split('\n')
  console.log('rows', rows.length)
  const products = []
  for (const row of rows) {
    const [sku, cents] = row.split(',')
    if (Number(cents) > 0) products.push({ sku, cents: Number(cents) })
    else warn(`${sku} has no price`)
  }
  const count = products.length
  console.log('imported', count)
  return products
}
