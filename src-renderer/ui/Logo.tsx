import type { ReactNode } from 'react'
import icon from '../../resources/icons/icon.svg'

/** The icon has the margin that a dock expects, which is taken off here. */
export function Logo({ size }: { size: number }): ReactNode {
  return <img src={icon} alt="" width={size * 1.24} height={size * 1.24} style={{ margin: size * -0.12 }} />
}
