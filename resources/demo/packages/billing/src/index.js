export { charge } from './charge.js'
export { invoiceTotal } from './invoice.js'
