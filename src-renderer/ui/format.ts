export * from '../../src-main/contract/format'
