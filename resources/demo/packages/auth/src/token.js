import { randomUUID } from 'node:crypto'

const owners = new Map()

export function issueToken(user) {
  const token = randomUUID()
  owners.set(token, user)
  console.log('issued', user, token)
  return token
}

export const ownerOf = (token) => owners.get(token) ?? null
