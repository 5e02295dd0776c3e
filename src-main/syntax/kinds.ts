// The grammars name their nodes so much alike that these serve them all.

export const BLOCK =
  /^(program|module|source_file|block|statement_block|statement_list|statements|declaration_list|class_body|constructor_body)$/
export const ARGUMENTS = /^(arguments|argument_list|call_suffix|token_tree)$/
export const STRING = /^(\w+_)?string(_literal)?$|^(char|character|rune)_literal$|^regex$/
export const INTERPOLATION = /substitution|interpolat/
