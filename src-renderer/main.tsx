import '@fontsource-variable/inter'
import '@fontsource-variable/jetbrains-mono'
import './ui/theme.css'
import './ui/ui.css'
import { createRoot } from 'react-dom/client'
import { listenForCommands } from './commands/keyboard'
import { App } from './shell/App'
import { connect } from './store/connect'

listenForCommands()
void connect()

const root = document.getElementById('root')
if (root) createRoot(root).render(<App />)
