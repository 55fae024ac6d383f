import { basename } from 'node:path'
import { GateInputError } from '../../base/errors.ts'
import { checkOptions, checkValue, is } from '../../base/options.ts'
import { showPath } from '../../formats/files.ts'
import type { Backend } from '../backend.ts'
import { withStoredIn } from '../stored.ts'
import { openApproved } from './answers.ts'

export interface ApprovedOptions {
  /** `true` writes the candidate's answers to the file, and `false` never does. Default: whether Vitest runs with `-u`. */
  update?: boolean | undefined
}

/**
 * As an agreement gate's reference: the candidate's own answers when they were last approved, whatever has changed since.
 * The file is written only under `-u` or `update: true`. Otherwise a missing file or answer is an error.
 */
export function approved(path: string, options: ApprovedOptions = {}): Backend {
  checkValue('approved: the path', path, is.text)
  checkOptions('approved', options, { update: is.boolean })
  const { update } = options
  const answers: Backend = {
    name: `${basename(path)} (approved)`,
    identity: () => ({ files: [path] }),
    // An agreement gate opens the file itself, since it has the candidate.
    async open({ truncate = false }) {
      if (update) throw new GateInputError(`only an agreement gate can write ${showPath(path)}, as its reference`)
      return openApproved(path, truncate)
    },
  }
  return withStoredIn(answers, { kind: 'approved', path, update })
}

/** `/core` imports no Vitest, so `-u` is read from the state that Vitest keeps in its workers. */
export function updatesSnapshots(): boolean {
  const worker = Reflect.get(globalThis, '__vitest_worker__') as
    | { config?: { snapshotOptions?: { updateSnapshot?: string } } }
    | undefined
  return worker?.config?.snapshotOptions?.updateSnapshot === 'all'
}
