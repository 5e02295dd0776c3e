import { Option } from 'commander'

export const runOption = (): Option => new Option('--run <name>', 'act on this run rather than the latest')

export const yesOption = (): Option => new Option('-y, --yes', 'approve without asking')
