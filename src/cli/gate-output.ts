import { offHardware } from '../backends/device.ts'
import { paragraphs, printable } from '../base/text.ts'
import { isUnderTest } from '../gates/engine/blockers.ts'
import type { GateResult } from '../gates/engine/result.ts'
import { isPartial } from '../gates/engine/shard.ts'
import type { AnyGate } from '../gates/index.ts'
import { isRelease } from '../report/policy.ts'
import { rowText } from '../report/row-text.ts'
import { terminalRow, terminalView } from '../report/terminal.ts'
import { gateSections } from '../report/views.ts'
import type { CommandResult } from './command.ts'

const MARKS = { passed: '✓', failed: '✗', 'not-run': '↓' }

/** A gate's result as a command's: its row, a line for each check, its notes and its view. Failures go to standard error in full. */
export function gateOutput(result: GateResult, { view }: AnyGate): CommandResult {
  const lines = result.checks.map(
    ({ name, status, message }) => `${MARKS[status]} ${printable(name, 100)}: ${message.split('\n')[0]}`,
  )
  const { strength, notes = [] } = result
  lines.push(...notes.map((note) => `! ${printable(note, 300)}`))
  if (strength) {
    lines.push('', `With planted faults, this gate is ${strength.weak ? 'weak' : 'strong'}:`)
    lines.push(...strength.faults.map(({ name, status }) => `  ${status.padEnd(7)}  ${name}`))
  }
  // Checks that share a measurement share its error too, and once is enough.
  const failures = new Map<string, string>()
  for (const { name, status, message } of result.checks) {
    if (status === 'failed' && !failures.has(message)) failures.set(message, `${printable(name, 100)}: ${message}`)
  }
  const partial = isPartial(result.shard)
  const row = terminalRow(rowText({ result, matchers: [] }))
  const elsewhere = result.backends
    .filter(isUnderTest)
    .flatMap(({ device, gpu_waived }) => (device && offHardware([device], gpu_waived === true)) ?? [])
  const doubts = [...(result.blockers ?? []).map(({ message }) => printable(message, 300)), ...elsewhere]
  const blocking = isRelease() && !partial ? doubts.map((doubt) => `Release blocked: ${doubt}`) : []
  return {
    // A part has no verdict of its own: it succeeds when it was measured.
    pass: partial ? failures.size === 0 : result.pass && blocking.length === 0,
    warnings: blocking.length > 0 ? [] : doubts,
    json: result,
    summary: `${paragraphs(row, lines, !partial && terminalView(gateSections(result, view)))}\n`,
    failure:
      [...failures.values(), ...blocking].join('\n\n') || 'Nothing was checked: no check passed on real outputs.',
  }
}
