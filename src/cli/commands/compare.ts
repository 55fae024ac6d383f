import { GateInputError } from '../../base/errors.ts'
import { firstOf, listNames, printable } from '../../base/text.ts'
import { showPath } from '../../formats/files.ts'
import { compareReports } from '../../report/compare/index.ts'
import { loadRun } from '../../report/compare/load.ts'
import { comparisonLines } from '../../report/compare/view.ts'
import { DEFAULT_REPORT_DIR } from '../../report/report.ts'
import { defineCommand } from '../command.ts'

const MOST_WARNINGS = 20

export default defineCommand({
  positionals: `BASE [NOW] (report folders; NOW is ${DEFAULT_REPORT_DIR} by default)`,
  flags: { strict: { help: 'Also fail when a gate was weakened, or checks something else' } },

  async run({ strict }, { positionals }) {
    const [basePath, nowPath = DEFAULT_REPORT_DIR] = positionals
    if (basePath === undefined || positionals.length > 2)
      throw new GateInputError("model-gates compare: name two report folders, the base's and then this run's")
    const [base, now] = [await loadRun(basePath), await loadRun(nowPath)]
    if (now.part)
      throw new GateInputError(`${showPath(nowPath)} holds only parts of a run. Join them with model-gates merge.`)

    const comparison = await compareReports(base, now)
    const failing = comparison.changes.filter(
      ({ weight }) => weight === 'regression' || (strict && weight === 'weakening'),
    )
    const gates = [...new Set(failing.map(({ gate }) => gate ?? 'the run'))]
    const warnings = comparison.changes
      .filter(({ weight }) => weight !== 'other')
      .map(({ gate, message }) => printable(`${gate ?? 'the run'}: ${message}`, 500))
    return {
      pass: failing.length === 0,
      json: { format_version: 1, pass: failing.length === 0, ...comparison },
      summary: comparisonLines(comparison, { whole: true }).join('\n'),
      warnings: firstOf(warnings, (first) => first, MOST_WARNINGS),
      failure: `${strict ? 'Weakened, or passed' : 'Passed'} in the base and not now: ${listNames(gates)}`,
    }
  },
})
