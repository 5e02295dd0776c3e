import { z } from 'zod'
import { runCommand } from '../commands'
import { answers } from './request'

export const runRequests = {
  'run.send': answers().to(runCommand),
  'run.takeOver': answers().to(z.undefined()),
  /** Shows the repository without the run, which goes on. */
  'run.leave': answers().to(z.undefined()),
  /** Stops the run and gives it up, so that the command line can carry on with it. */
  'run.close': answers().to(z.undefined()),
}
