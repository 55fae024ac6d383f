import { GateInputError } from '../../base/errors.ts'
import { firstOf, paragraphs, printable } from '../../base/text.ts'
import { expandModels } from '../../diagnose/choose/candidates.ts'
import { chooseCandidate } from '../../diagnose/choose/choose.ts'
import type { ChoiceRow } from '../../diagnose/choose/result.ts'
import { choiceView } from '../../diagnose/choose/view.ts'
import { writeAtomically } from '../../formats/files.ts'
import { viewPage } from '../../report/html/view-page.ts'
import { terminalView } from '../../report/terminal.ts'
import { agreementGate } from '../../gates/agreement/gate.ts'
import { backendsFor } from '../agreement-inputs.ts'
import { defineCommand } from '../command.ts'
import { GATE_FLAGS, readGateOptions } from '../gate-flags.ts'
import { gateOutput } from '../gate-output.ts'

const WHERE = 'model-gates choose'
const { reference: referenceFlag, ...gateFlags } = GATE_FLAGS

export default defineCommand({
  flags: {
    reference: referenceFlag,
    candidates: {
      value: 'MODELS',
      as: 'list',
      help: "Models or patterns, as in 'out/*.gguf'. They may also stand last",
    },
    candidate: { value: 'MODELS', as: 'list', help: 'The same as --candidates' },
    ...gateFlags,
    html: { value: 'FILE', help: 'Write the table and its plots as a page' },
  },
  positionals: '[CANDIDATE...]',

  async run(flags, { positionals, signal }) {
    const given = [...(flags.candidates ?? []), ...(flags.candidate ?? []), ...positionals]
    if (given.length === 0) throw new GateInputError(`${WHERE}: give the candidates, as --candidates or as arguments`)
    if (flags.html && !/\.html?$/i.test(flags.html)) throw new GateInputError(`${WHERE}: --html must name a .html file`)
    const options = await readGateOptions(WHERE, flags)
    const { models, notes: leftOut } = await expandModels(given, flags.reference)
    const names = [...models.values()].flat()
    if (names.length === 0) throw new GateInputError(`${WHERE}: there is no candidate but the reference itself`)
    const found = await chooseCandidate({ ...backendsFor(flags, names), ...options, signal })
    const result = { ...found, notes: [...leftOut, ...found.notes] }

    const best = result.rows.find(({ name }) => name === result.best)
    const headline = best ? `The smallest that passes is ${printable(best.name, 200)}` : 'No candidate passes'
    const view = choiceView(result)
    const notes = result.notes.map((note) => printable(note, 300))
    const reasons = firstOf(
      result.rows.filter(({ pass }) => !pass),
      (rows) => rows.map((row) => `✗ ${printable(row.name, 200)}: ${reasonOf(row)}`),
    )
    if (flags.html)
      await writeAtomically(flags.html, await viewPage({ headline, pass: Boolean(best) }, view, [...reasons, ...notes]))
    // A release holds the choice to all that it holds a gate to.
    const asGate = best && gateOutput(best.result, agreementGate)
    return {
      pass: asGate?.pass ?? false,
      json: result,
      shortJson: { ...result, rows: result.rows.map(({ result: gate, ...row }) => ({ ...row, checks: gate.checks })) },
      summary: paragraphs(
        terminalView(view),
        reasons,
        notes.map((note) => `! ${note}`),
        best && `✓ ${headline}`,
      ),
      warnings: asGate?.warnings,
      failure: asGate?.failure ?? `${headline}.`,
    }
  },
})

function reasonOf({ result }: ChoiceRow): string {
  const { message = 'nothing was checked' } = result.checks.find(({ status }) => status === 'failed') ?? {}
  return printable(message.split('\n')[0]!, 200)
}
