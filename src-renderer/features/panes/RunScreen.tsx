import './panes.css'
import './sidebar.css'
import { type ReactNode, useEffect, useLayoutEffect, useMemo, useState } from 'react'
import type { RunView, SliceView } from '../../../src-main/contract/run'
import { request } from '../../bridge'
import { useCommand } from '../../commands/registry'
import { focusPane, selectSlice, useNavigation } from '../../store/navigation'
import { prefer, usePreferences } from '../../store/preferences'
import { attempt } from '../../store/problems'
import { Banners } from './Banners'
import { GateBar } from './GateBar'
import { Grid } from './Grid'
import { type Filter, filterSlices, gridOrder, listRows, neighbour, slicesOf } from './order'
import { Sidebar } from './Sidebar'
import { SinglePane } from './SinglePane'
import { SliceCommands } from './SliceCommands'

function useGridOrder(slices: readonly SliceView[], selected: string | null): string[] {
  const [before, setBefore] = useState<string[]>([])
  const { live, rest } = useMemo(() => gridOrder(slices, before, selected), [slices, before, selected])
  if (live.length !== before.length || live.some((id, index) => id !== before[index])) setBefore(live)
  return useMemo(() => [...live, ...rest], [live, rest])
}

export function RunScreen({ run }: { run: RunView }): ReactNode {
  const [filter, setFilter] = useState<Filter>({ text: '', group: null })
  const grid = usePreferences((preferences) => preferences.layout === 'grid')
  const wanted = useNavigation((navigation) => navigation.slice)
  const byId = useMemo(() => new Map(run.slices.map((slice) => [slice.id, slice])), [run.slices])
  const matching = useMemo(() => filterSlices(run.slices, filter), [run.slices, filter])
  const rows = useMemo(() => listRows(matching), [matching])
  const slice = byId.get(wanted ?? '') ?? byId.get(slicesOf(rows)[0] ?? '')
  const selected = slice?.id ?? null
  // The keys act on the selected slice, so it stays in sight whatever the filter.
  const tiled = useMemo(() => (!slice || matching.includes(slice) ? matching : [...matching, slice]), [matching, slice])
  const tiles = useGridOrder(tiled, selected)

  // From here on only the person moves the selection, since it is where their typing goes.
  useLayoutEffect(() => {
    if (selected !== null) selectSlice(selected)
  }, [selected])
  useEffect(() => {
    void attempt(request('window.watching', { slice: selected }))
    return () => void attempt(request('window.watching', { slice: null }))
  }, [selected])

  const move = (step: 1 | -1) => () => {
    const next = neighbour(grid ? tiles : slicesOf(rows), selected, step)
    if (next !== undefined) selectSlice(next)
    focusPane()
  }
  useCommand('pane.next', move(1))
  useCommand('pane.previous', move(-1))
  useCommand('pane.layout', () => {
    prefer({ layout: grid ? 'single' : 'grid' })
    focusPane()
  })

  const changeFilter = (next: Filter): void => {
    setFilter(next)
    const found = slicesOf(listRows(filterSlices(run.slices, next)))
    if (found[0] !== undefined && !found.some((id) => id === selected)) selectSlice(found[0])
  }
  return (
    <>
      <div className="run">
        <Sidebar
          slices={run.slices}
          byId={byId}
          rows={rows}
          selected={selected}
          filter={filter}
          onFilter={changeFilter}
        />
        <div className="run-main">
          <Banners run={run} />
          {grid || !slice ? <Grid order={tiles} byId={byId} selected={selected} /> : <SinglePane slice={slice} />}
        </div>
      </div>
      <GateBar run={run} />
      {slice && <SliceCommands slice={slice} />}
    </>
  )
}
