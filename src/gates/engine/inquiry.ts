import type { Case } from '../../formats/manifest.ts'
import type { Sides, Task } from '../../tasks/task.ts'

/** How `diagnose/` runs a gate on some of its cases, and sees more than a result holds. It is no option for users. */
export interface Inquiry<Row = unknown> {
  pick(cases: Case[]): Case[]
  /** Called once the cases are measured, while both sides are still open. */
  see(measured: { task: Task; rows: Row[]; sides: Sides }): Promise<void>
}

export const INQUIRY: unique symbol = Symbol('inquiry')

export const inquiryOf = (options: object): Inquiry | undefined => (options as { [INQUIRY]?: Inquiry })[INQUIRY]
