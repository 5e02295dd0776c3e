import type { ComponentProps, ReactNode } from 'react'
import { showNote } from '../store/problems'

export interface ButtonProps extends Omit<ComponentProps<'button'>, 'disabled'> {
  kind?: 'plain' | 'main' | 'quiet' | 'danger'
  /** A disabled button keeps the focus and gives this reason, on hover and when pressed. */
  disabledBecause?: string | null
}

export function Button({ kind = 'plain', disabledBecause, className = '', onClick, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={`button ${kind} ${className}`}
      {...rest}
      {...(disabledBecause ? { 'aria-disabled': true, title: disabledBecause } : {})}
      onClick={(event) => {
        if (!disabledBecause) return onClick?.(event)
        event.preventDefault()
        showNote(disabledBecause)
      }}
    />
  )
}
