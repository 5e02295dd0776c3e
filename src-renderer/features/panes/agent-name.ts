/** An agent with no label of its own is known to the run only as `command`. */
export const agentName = (label: string | null | undefined): string | null | undefined =>
  label === 'command' ? 'your own command' : label
