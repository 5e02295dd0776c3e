import { warn } from '@shop/logger'
import { issueToken } from './token.js'

export function signIn(user, { locked }) {
  if (locked) {
    warn(`${user} is locked out`)
    return null
  }
  console.log('signed in', user)
  return issueToken(user)
}
