import type { Gate } from '../gates/engine/gate.ts'
import { recallGate } from '../gates/recall/gate.ts'
import type { LongContextRecallOptions } from '../gates/recall/options.ts'
import type { RecallFigures } from '../gates/recall/result.ts'
import { recallTables } from '../gates/recall/tables.ts'
import { describeGate } from './describe-gate.ts'

/** The gate, with its grid and cost table printed under its last test. */
const printingGate: Gate<LongContextRecallOptions, RecallFigures> = {
  ...recallGate,
  plan(options, session) {
    const plan = recallGate.plan(options, session)
    const last = plan.checks.at(-1)!
    const run = async (): ReturnType<typeof last.run> => {
      const outcome = await last.run()
      console.log(recallTables(plan.figures()).join('\n'))
      return outcome
    }
    return { ...plan, checks: plan.checks.with(-1, { ...last, run }) }
  },
}

/** Declares a suite that checks up to what length a model recalls a fact, and prints what serving each length costs. */
export function describeLongContextRecall(name: string, options: LongContextRecallOptions): void {
  describeGate(printingGate, name, options)
}
