/** Gives the answer that is kept under a key, or makes it. Keeps the latest `limit`, and none that failed. */
export function recentAnswers<T>(limit: number): (key: string, make: () => Promise<T>) => Promise<T> {
  const kept = new Map<string, Promise<T>>()
  return (key, make) => {
    const answer = kept.get(key) ?? make()
    kept.delete(key)
    kept.set(key, answer)
    if (kept.size > limit) kept.delete(kept.keys().next().value ?? key)
    answer.catch(() => kept.get(key) === answer && kept.delete(key))
    return answer
  }
}
