import { runCommand } from '../commands'
import { answers } from './request'

export const runRequests = {
  'run.send': answers().to(runCommand),
}
