import './dialogs.css'
import type { ReactNode } from 'react'
import type { RunView } from '../../../src-main/contract/run'
import type { OpenDialog } from '../../store/dialogs'
import { AmendDialog } from './AmendDialog'
import { AddSliceDialog, BudgetDialog, StopDialog } from './WholeRunDialogs'
import { AcceptDialog, DropDialog, MessageDialog, RetryDialog } from './SliceDialogs'
import { UsageDialog } from './UsageDialog'

const FOR_A_SLICE = { message: MessageDialog, retry: RetryDialog, accept: AcceptDialog, drop: DropDialog }

export function RunDialog({ run, open }: { run: RunView; open: OpenDialog }): ReactNode {
  if ('slice' in open) {
    const slice = run.slices.find(({ id }) => id === open.slice)
    const ForSlice = FOR_A_SLICE[open.kind]
    return slice && <ForSlice run={run} slice={slice} />
  }
  switch (open.kind) {
    case 'amend':
      return <AmendDialog run={run} start={open} />
    case 'stop':
    case 'close':
      return <StopDialog run={run} andClose={open.kind === 'close'} />
    case 'budget':
      return <BudgetDialog run={run} />
    case 'usage':
      return <UsageDialog run={run} />
    case 'add-slice':
      return <AddSliceDialog />
    default:
      return null
  }
}
