import './shell.css'
import type { ReactNode } from 'react'
import { useCommand } from '../commands/registry'
import { goTo, useNavigation } from '../store/navigation'
import { useSession } from '../store/session'
import { Boundary } from './Boundary'
import { Header } from './Header'
import { PlanScreen, ReviewScreen } from './lazy-screens'
import { Messages } from './Messages'

export function App(): ReactNode {
  const loaded = useSession((session) => session.loaded)
  const noRepo = useSession((session) => (session.repo ? null : 'No repository is open'))
  const noRun = useSession((session) => (session.run ? null : 'No run is open'))
  const screen = useNavigation((navigation) => navigation.screen)
  const place = useNavigation((navigation) => navigation.place)
  useCommand('go.home', () => goTo('home'))
  useCommand('go.plan', () => goTo('plan'), noRepo)
  useCommand('go.run', () => goTo('run'), noRun)
  useCommand('go.review', () => goTo('review'), noRun)
  return (
    <div className="app">
      <Header />
      <main className="screen">
        {loaded && (
          <Boundary key={place + screen}>
            {screen === 'plan' && <PlanScreen />}
            {screen === 'review' && <ReviewScreen />}
          </Boundary>
        )}
      </main>
      <Messages />
    </div>
  )
}
