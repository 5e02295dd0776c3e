import '@xterm/xterm/css/xterm.css'
import { Terminal } from '@xterm/xterm'
import { createElement } from 'react'
import { createRoot } from 'react-dom/client'

function openTerminal(element) {
  const terminal = new Terminal()
  terminal.open(element)
  terminal.onData(window.shell.type)
  window.shell.open((text) => terminal.write(text))
}

const heading = createElement('h1', null, 'A bare window')
createRoot(document.getElementById('root')).render(
  createElement('main', { 'data-screen': 'bare' }, heading, createElement('div', { ref: openTerminal })),
)
