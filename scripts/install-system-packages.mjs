// For `sudo`, so that the tests themselves need not run as root.
import { fail } from './project.mjs'
import { FOR_TESTS, provideSystemPackages } from './system-packages.mjs'

const advice = provideSystemPackages(FOR_TESTS)
if (advice) fail('The system packages were not installed.', advice)
