import { GateInputError } from '../../base/errors.ts'
import { is } from '../../base/options.ts'
import { explainDisagreement } from '../../diagnose/explain/index.ts'
import { explanationView } from '../../diagnose/explain/view.ts'
import { writeAtomically } from '../../formats/files.ts'
import { viewPage } from '../../report/html/view-page.ts'
import { defineCommand, numberFlag } from '../command.ts'
import { PAIR_FLAGS, readPairOptions, withoutCases } from '../pair-flags.ts'

const WHERE = 'model-gates explain'

export default defineCommand({
  flags: {
    ...PAIR_FLAGS,
    sample: numberFlag('N', is.positiveCount, 'On how many cases each ONNX node is tried (default 16, or 3 texts)'),
    budget: numberFlag('N', is.positiveCount, 'The most nodes that are tried alone (default 80)'),
    html: { value: 'FILE', help: 'Write the causes, and plots of the error along the graph, as a page' },
  },

  async run(flags, { signal, outputs }) {
    const { sample, budget, html } = flags
    if (html && !/\.html?$/i.test(html)) throw new GateInputError(`${WHERE}: --html must name a .html file`)
    const options = await readPairOptions(WHERE, flags, html ? [...outputs, html] : outputs)
    const result = await explainDisagreement({ ...options, sample, budget, signal })
    const { pass, causes, notes, message } = result
    const headline = pass
      ? 'The gate is green'
      : `The gate is red. Likeliest cause: ${causes[0]?.where ?? 'none found'}`
    if (html) await writeAtomically(html, await viewPage({ headline, pass }, explanationView(result), notes))
    return {
      pass,
      json: result,
      shortJson: { ...result, gate: withoutCases(result.gate) },
      summary: message,
    }
  },
})
