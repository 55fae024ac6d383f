import { paragraphs, printable } from '../../base/text.ts'
import { calibrate } from '../../gates/agreement/calibration/calibrate.ts'
import { backendsFor, INPUT_FLAGS, readInputs } from '../agreement-inputs.ts'
import { defineCommand } from '../command.ts'

export default defineCommand({
  flags: {
    ...INPUT_FLAGS,
    candidate: { value: 'MODELS', as: 'list', help: 'Models that you declare good: their distance counts as noise' },
  },

  async run(flags, { signal }) {
    const { reference, candidates } = backendsFor(flags, flags.candidate ?? [])
    const inputs = await readInputs('model-gates calibrate', flags)
    const result = await calibrate({ reference, ...(candidates.length > 0 && { candidates }), ...inputs, signal })
    const next = "Save them with --out limits.json, commit that file, and give a gate limits: 'limits.json'."
    return {
      pass: result.pass,
      json: result,
      summary: result.pass
        ? paragraphs(
            result.message,
            result.notes.map((note) => `! ${printable(note, 300)}`),
            next,
          )
        : 'No limits can be proposed.',
      failure: result.message,
    }
  },
})
