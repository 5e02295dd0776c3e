import { z } from 'zod'
import { refuse } from '../contract/problem'
import { parseAs } from './tui/json-lines'

const TIMEOUT_MS = 3000
const Listing = z.object({ data: z.array(z.object({ id: z.string() })).nullable() })

/** People write a server's address with or without `/v1`. */
export const serverRoot = (local: string): string => local.replace(/(\/v1)?\/*$/, '')

/** The models of Ollama, or of any server with OpenAI's listing. Refuses, with the next step, when it cannot tell. */
export async function listLocalModels(local: string): Promise<string[]> {
  const url = `${serverRoot(local)}/v1/models`
  const text = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS), redirect: 'manual' })
    .then((response) => response.text())
    .catch(() => null)
  if (text === null) {
    refuse('no-local-server', `Nothing answers at ${local}.`, 'Start the server, with `ollama serve` for Ollama.')
  }
  const listing = parseAs(Listing, text)
  if (!listing) {
    refuse('no-local-server', `${url} is not a list of models.`, 'Set `local` to Ollama or a compatible server.')
  }
  return (listing.data ?? []).map(({ id }) => id)
}
