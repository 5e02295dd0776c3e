export function discount({ sku, cents }, off) {
  console.log('discount', sku, off)
  return { sku, cents: Math.round((cents * (100 - off)) / 100) }
}
