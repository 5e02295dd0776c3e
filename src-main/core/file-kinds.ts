const LOCKFILE =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?|Cargo\.lock|go\.sum|go\.work\.sum|uv\.lock|poetry\.lock|gradle\.lockfile)$/
const MANIFEST =
  /(^|\/)(package\.json|pnpm-workspace\.yaml|\.npmrc|\.yarnrc(\.yml)?|Cargo\.toml|go\.mod|go\.work|pyproject\.toml|setup\.(py|cfg)|requirements[^/]*\.txt|pom\.xml|(build|settings)\.gradle(\.kts)?)$/
const TEST_FILE =
  /(^|\/)(tests?|__tests__|specs?)\/|[._-](test|spec)s?\.[cm]?[jt]sx?$|(^|\/)test(-[^/]*)?\.[cm]?[jt]sx?$|(^|\/)test_[^/]*\.py$|_test\.(py|go)$|(Test|Tests|IT)\.(java|kt)$/

export const isLockfile = (path: string): boolean => LOCKFILE.test(path)
export const isManifest = (path: string): boolean => MANIFEST.test(path)
export const isTestFile = (path: string): boolean => TEST_FILE.test(path)
