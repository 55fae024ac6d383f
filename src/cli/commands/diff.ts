import { diffModels } from '../../backends/diff-models.ts'
import { GateInputError } from '../../base/errors.ts'
import { firstOf, paragraphs, plural, printable } from '../../base/text.ts'
import { refuseOverwrite } from '../../diagnose/overwrite.ts'
import { differenceLine } from '../../formats/diff/difference.ts'
import { defineCommand } from '../command.ts'

const MOST_SHOWN = 15

export default defineCommand({
  flags: { full: { help: 'Read every value, and not a sample of each tensor' } },
  positionals: 'REFERENCE CANDIDATE',

  async run({ full }, { positionals, signal, outputs }) {
    const [reference, candidate] = positionals
    if (!reference || !candidate || positionals.length > 2)
      throw new GateInputError('model-gates diff: give two models, the reference and then the candidate')
    await refuseOverwrite('model-gates diff', outputs, positionals)
    const result = await diffModels({ reference, candidate, full, signal })
    const { differences, weights } = result
    const notes = result.notes.map((note) => printable(note, 300))
    const headline = `${plural(differences.length, 'difference')} that quantization does not account for`
    const listed = firstOf(differences, (first) => first.map(differenceLine), MOST_SHOWN)
    const checked = `${plural(weights.compared, 'tensor')} compared`
    return {
      pass: differences.length === 0,
      json: result,
      summary: paragraphs(
        differences.length === 0
          ? `✓ No difference beyond quantization (${checked})`
          : [`✗ ${headline} (${checked}), reference → candidate:`, ...listed],
        notes.map((note) => `! ${note}`),
      ),
      warnings: notes,
      // On a terminal the summary has said it all.
      failure: process.stdout.isTTY ? undefined : [`${headline}, reference → candidate:`, ...listed].join('\n'),
    }
  },
})
