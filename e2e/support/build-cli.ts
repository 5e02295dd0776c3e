import { build } from './build'

export default () => build('build:cli')
