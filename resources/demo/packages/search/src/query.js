import { warn } from '@shop/logger'

export function query(index, word) {
  if (word === '') warn('empty query')
  const found = index.get(word.toLowerCase()) ?? []
  const hits = found.length
  console.log('query', word, hits)
  return found
}
