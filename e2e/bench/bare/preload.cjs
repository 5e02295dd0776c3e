const { contextBridge, ipcRenderer } = require('electron')

contextBridge.exposeInMainWorld('shell', {
  open(onOutput) {
    ipcRenderer.on('output', (_event, text) => onOutput(text))
    ipcRenderer.send('open')
  },
  type: (text) => ipcRenderer.send('input', text),
})
