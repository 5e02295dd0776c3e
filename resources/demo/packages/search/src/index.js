export { buildIndex } from './build.js'
export { query } from './query.js'
