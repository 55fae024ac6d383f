import { GateInputError } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import { showPath } from '../../formats/files.ts'
import { compareReports } from '../../report/compare/index.ts'
import { loadRun } from '../../report/compare/load.ts'
import { comparisonLines } from '../../report/compare/view.ts'
import { DEFAULT_REPORT_DIR } from '../../report/report.ts'
import { defineCommand } from '../command.ts'

const MOST_LINES = 20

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
    const linesOf = (...weights: string[]): string[] => {
      const changes = comparison.changes.filter(({ weight }) => weights.includes(weight))
      const lines = changes.map(({ gate, message }) => printable(`${gate ?? 'the run'}: ${message}`, 500))
      return lines.length > MOST_LINES
        ? [...lines.slice(0, MOST_LINES), `and ${lines.length - MOST_LINES} more`]
        : lines
    }
    const failures = strict ? linesOf('regression', 'weakening') : linesOf('regression')
    const pass = failures.length === 0
    return {
      pass,
      json: { format_version: 1, pass, ...comparison },
      summary: comparisonLines(comparison, { whole: true }).join('\n'),
      warnings: strict ? linesOf('unknown') : linesOf('weakening', 'unknown'),
      failure: failures.join('\n'),
    }
  },
})
