import { join } from 'node:path'
import { expect, test } from 'vitest'
import { writeFiles } from '../../support/sandbox'
import { BRANCH, shellBatch, statesOf } from '../../support/shell-batch'

const SIGNS = `#!/bin/sh
cat >/dev/null
printf '\\n[GNUPG:] SIG_CREATED \\n' >&2
printf -- '-----BEGIN PGP SIGNATURE-----\\n\\nscripted\\n-----END PGP SIGNATURE-----\\n'
`

test.each([false, true])(
  'a signer that hangs times out, and one that works signs all that lands (hooks: %s)',
  async (hooks) => {
    const batch = shellBatch({ packages: ['a', 'b'], spec: { checkTimeout: '4s', verify: false, untested: 'land' } })
    writeFiles(batch.sandbox.bin, { signer: '#!/bin/sh\nexec sleep 600\n' })
    if (hooks) writeFiles(batch.root, { '.git/hooks/commit-msg': '#!/bin/sh\n' })
    batch.git('config', 'commit.gpgSign', 'true')
    batch.git('config', 'gpg.program', join(batch.sandbox.bin, 'signer'))

    const hung = (await batch.run()).json
    expect(statesOf(hung)).toEqual({ a: 'needs-you', b: 'needs-you' })
    expect(hung.slices[0].reason).toMatch(/signing.*timed out/i)
    expect(batch.git('rev-parse', BRANCH)).toBe(hung.base)

    writeFiles(batch.sandbox.bin, { signer: SIGNS })
    for (const id of ['a', 'b']) await batch.sheaf('retry', id)
    expect((await batch.sheaf('resume')).code).toBe(0)
    // The second was put on top of the first by the gate, and so was signed anew.
    for (const commit of [BRANCH, `${BRANCH}~1`]) expect(batch.git('cat-file', 'commit', commit)).toContain('gpgsig')
  },
)
