export function buildIndex(titles) {
  const index = new Map()
  for (const title of titles) {
    for (const word of title.toLowerCase().split(' ')) index.set(word, [...(index.get(word) ?? []), title])
  }
  const words = index.size
  console.log('indexed', words)
  return index
}
