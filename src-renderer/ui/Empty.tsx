import type { ReactNode } from 'react'

/** Fills a space that has nothing to show, and says why. */
export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <b>{title}</b>
      {children}
    </div>
  )
}

/** Fades in late, so that a quick load shows nothing. */
export function Loading({ children = 'Loading…' }: { children?: ReactNode }): ReactNode {
  return (
    <div className="empty loading" role="status">
      {children}
    </div>
  )
}
