import { FolderOpen, Undo2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SpecFile } from '../../../src-main/contract/plan-view'
import type { Problem } from '../../../src-main/contract/problem'
import { CommandButton, IconCommand } from '../../commands/CommandButton'
import { useCommand } from '../../commands/registry'
import { attempt, showNote } from '../../store/problems'
import { Button } from '../../ui/Button'
import { SpecEditor } from './SpecEditor'
import type { SpecText } from './use-spec'

interface SpecPaneProps {
  file: SpecFile
  spec: SpecText
  problem: Problem | null
  children: ReactNode
}

export function SpecPane({ file, spec, problem, children }: SpecPaneProps): ReactNode {
  function discard(): void {
    spec.discard()
    showNote('Back to the saved spec. Undo, in the editor, brings your changes back.')
  }
  const clean = spec.unsaved ? null : 'Nothing has changed'
  useCommand('plan.save', () => spec.save(), file.missing ? null : clean)
  useCommand('plan.discard', discard, clean)
  return (
    <section className="pane spec" aria-label="Spec">
      <div className="bar plan-bar">
        <b className="clip" title={file.path}>
          {file.path}
        </b>
        <span className={`grow clip ${spec.unsaved ? 'ask' : 'dim'}`}>
          {spec.unsaved ? 'Not saved' : file.missing && 'New'}
        </span>
        {spec.unsaved && (
          <IconCommand id="plan.discard">
            <Undo2 size={14} />
          </IconCommand>
        )}
        <IconCommand id="plan.open">
          <FolderOpen size={14} />
        </IconCommand>
        <CommandButton id="plan.save">Save</CommandButton>
      </div>
      {spec.overtaken && (
        <div className="bar plan-bar" role="alert">
          <span className="ask grow clip">The file has changed on disk</span>
          <Button onClick={discard}>Load it</Button>
          <Button onClick={() => attempt(spec.save({ overwrite: true }))}>Save mine over it</Button>
        </div>
      )}
      <SpecEditor text={spec.text} problem={problem} onChange={spec.setText} />
      {children}
    </section>
  )
}
