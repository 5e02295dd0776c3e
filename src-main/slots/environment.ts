import type { Plan } from '../contract/plan'
import type { Env } from '../system/paths'

/**
 * The person's variables as a slot gets them. Poetry and uv install into whichever environment these name, which all
 * slots and the person's checkout would then share, each testing the code that was installed last.
 */
export function slotEnv(env: Env, { setup }: Pick<Plan, 'setup'>): Env {
  if (!/\b(?:poetry|uv) /.test(setup ?? '')) return env
  const { VIRTUAL_ENV: _active, CONDA_PREFIX: _conda, UV_PROJECT_ENVIRONMENT: _chosen, ...rest } = env
  // Inside the slot, Poetry's environment is deleted with it.
  return { ...rest, POETRY_VIRTUALENVS_CREATE: 'true', POETRY_VIRTUALENVS_IN_PROJECT: 'true' }
}
