export { placeOrder } from './place.js'
export { refund } from './refund.js'
