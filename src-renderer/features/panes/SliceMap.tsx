import { type ReactNode, memo } from 'react'
import type { SliceView } from '../../../src-main/contract/run'
import { focusPane, selectSlice } from '../../store/navigation'
import { Mark } from '../../ui/Mark'
import { GROUPS, statusOf } from './status'

const Cell = memo(function Cell(props: { slice: SliceView; selected: boolean; dense: boolean }): ReactNode {
  const { slice, selected, dense } = props
  const { tone, label } = statusOf(slice)
  // When there are many, a plain square is enough for the commonest state.
  const plain = tone === 'dim' || (dense && tone === 'ok')
  const select = (): void => {
    selectSlice(slice.id)
    focusPane()
  }
  return (
    <i className={`${tone} ${selected ? 'on' : ''}`} title={`${slice.id}: ${label}`} onClick={select}>
      {!plain && <Mark tone={tone} />}
    </i>
  )
})

/** Every slice at a glance, in the plan's order, so each keeps its place. The list is its form for the keyboard. */
export const SliceMap = memo(function SliceMap(props: { slices: SliceView[]; selected: string | null }): ReactNode {
  const { slices, selected } = props
  const groups = slices.map((slice) => statusOf(slice).group)
  const summary = GROUPS.map((group) => [group, groups.filter((each) => each === group).length] as const)
    .filter(([, count]) => count > 0)
    .map(([group, count]) => `${group}: ${count}`)
  const density = slices.length > 400 ? 'tiny' : slices.length > 64 ? 'small' : ''
  return (
    <div className={`map ${density}`} role="img" aria-label={`Map of the slices. ${summary.join(', ')}`}>
      {slices.map((slice) => (
        <Cell key={slice.id} slice={slice} selected={slice.id === selected} dense={density !== ''} />
      ))}
    </div>
  )
})
