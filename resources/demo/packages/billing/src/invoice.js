export function invoiceTotal(lines, taxRate) {
  const net = lines.reduce((sum, line) => sum + line.cents * line.count, 0)
  const tax = Math.round(net * taxRate)
  console.log('invoice', net, tax)
  return net + tax
}
