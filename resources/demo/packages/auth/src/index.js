export { signIn } from './session.js'
export { issueToken, ownerOf } from './token.js'
