import { contextBridge, ipcRenderer, webFrame } from 'electron'
import type { Bridge } from '../src-main/contract/ipc'

// The page gets these functions and never `ipcRenderer` or an IPC event, which would reach any channel.
const bridge: Bridge = {
  platform: process.platform === 'darwin' ? 'mac' : 'linux',
  request: (name, input) => ipcRenderer.invoke('request', name, input),
  on(name, listener) {
    const relay = (_event: unknown, payload: Parameters<typeof listener>[0]): void => listener(payload)
    ipcRenderer.on(`event:${name}`, relay)
    return () => void ipcRenderer.off(`event:${name}`, relay)
  },
  releaseMemory: () => webFrame.clearCache(),
}

contextBridge.exposeInMainWorld('sheaf', bridge)
