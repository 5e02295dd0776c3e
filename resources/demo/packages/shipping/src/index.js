export { label } from './label.js'
export { rate } from './rate.js'
