// The models behind a test's matchers, for a comparison with a later run.
import type { RunnerTestCase } from 'vitest'
import type { ModelTerms } from '../gates/engine/terms.ts'
import type { GateMeta } from '../report/record.ts'
import type { MadeBy } from './baseline/options.ts'

/** It hashes the model's files, which a page has to ask of Node. */
export type DescribeModel = (madeBy: MadeBy) => Promise<ModelTerms>

// On the task, not in this module: Vitest can load this package twice.
const NAMED = Symbol.for('vitest-model-gates.named-models')

type NamingTask = { [NAMED]?: Map<unknown, MadeBy> | undefined }

export const nameOfModel = ({ backend, model }: MadeBy): string =>
  model?.split(/[\\/]/).findLast(Boolean) ?? backend!.name

/** The model is hashed when the test has ended, outside its time limit, and only if it called a matcher. */
export function noteModel(task: Readonly<RunnerTestCase>, madeBy: MadeBy, describe: DescribeModel): void {
  const key = madeBy.model ?? madeBy.backend
  if (!key) return
  const holder = task as NamingTask
  if (!holder[NAMED]) task.context.onTestFinished(() => describeAll(task, describe), 0)
  ;(holder[NAMED] ??= new Map()).set(key, madeBy)
}

async function describeAll(task: Readonly<RunnerTestCase>, describe: DescribeModel): Promise<void> {
  const [holder, meta] = [task as NamingTask, task.meta as GateMeta]
  const named = [...holder[NAMED]!.values()]
  holder[NAMED] = undefined
  if (!meta.modelGates) return
  const models = new Map<string, ModelTerms>()
  for (const madeBy of named) {
    // What cannot be found out fails no test, and a comparison says so.
    const terms = await describe(madeBy).catch(() => ({ name: nameOfModel(madeBy) }))
    models.set(JSON.stringify(terms), terms)
  }
  meta.modelGatesModels = [...models.values()]
}
