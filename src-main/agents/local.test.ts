import { once } from 'node:events'
import { expect, onTestFinished, test } from 'vitest'
import { LOCAL_MODEL, createModelServer } from '../../e2e/support/agents/model-server'
import { listLocalModels } from './local'

test("a local server's models are listed, and a wrong address says what to do", async () => {
  const { server } = createModelServer(() => [])
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  const url = `http://127.0.0.1:${server.address().port}`
  for (const ending of ['', '/', '/v1', '/v1/']) expect(await listLocalModels(url + ending)).toEqual([LOCAL_MODEL])
  await expect(listLocalModels(`${url}/other`)).rejects.toThrow('is not a list of models')
  server.removeAllListeners('request').on('request', ({ socket }) => socket.destroy())
  await expect(listLocalModels(url)).rejects.toThrow('Nothing answers')
})
