import { GateInputError } from '../../base/errors.ts'
import { firstOf, paragraphs, printable } from '../../base/text.ts'
import { expandModels } from '../../diagnose/choose/candidates.ts'
import { chooseCandidate } from '../../diagnose/choose/choose.ts'
import { choiceHeadline, choiceView } from '../../diagnose/choose/view.ts'
import { filesOfGate, refuseOverwrite } from '../../diagnose/overwrite.ts'
import { failureOf } from '../../diagnose/trial.ts'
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

  async run(flags, { positionals, signal, outputs }) {
    const given = [...(flags.candidates ?? []), ...(flags.candidate ?? []), ...positionals]
    if (given.length === 0) throw new GateInputError(`${WHERE}: give the candidates, as --candidates or as arguments`)
    if (flags.html && !/\.html?$/i.test(flags.html)) throw new GateInputError(`${WHERE}: --html must name a .html file`)
    const options = await readGateOptions(WHERE, flags)
    const { models, notes: leftOut } = await expandModels(given, flags.reference)
    const names = [...models.values()].flat()
    if (names.length === 0) throw new GateInputError(`${WHERE}: there is no candidate but the reference itself`)
    const { reference, candidates } = backendsFor(flags, names)
    const inputs = await Promise.all(candidates.map((candidate) => filesOfGate({ ...options, reference, candidate })))
    await refuseOverwrite(WHERE, outputs, [
      ...inputs.flat(),
      ...(flags.texts ?? []),
      ...(flags.limits ? [flags.limits] : []),
    ])
    const found = await chooseCandidate({ reference, candidates, ...options, signal })
    const result = { ...found, notes: [...leftOut, ...found.notes] }

    const best = result.rows.find(({ name }) => name === result.best)
    const headline = choiceHeadline(result)
    const view = choiceView(result)
    const notes = result.notes.map((note) => printable(note, 300))
    const reasons = firstOf(
      result.rows.filter(({ pass }) => !pass),
      (rows) => rows.map((row) => `✗ ${printable(row.name, 200)}: ${printable(failureOf(row.result), 200)}`),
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
      warnings: [...notes, ...(asGate?.warnings ?? []).filter((one) => !notes.some((note) => note.endsWith(one)))],
      // On a terminal the summary has the reasons.
      failure: asGate?.failure ?? [`${headline}.`, ...(process.stdout.isTTY ? [] : reasons)].join('\n'),
    }
  },
})
