export { importProducts } from './import.js'
export { discount } from './price.js'
