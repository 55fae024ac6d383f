import { stat } from 'node:fs/promises'
import { GateInputError, isRecord } from '../../base/errors.ts'
import { showPath } from '../../formats/files.ts'
import { readJson } from '../../formats/text-file.ts'
import { checkVersion } from '../../formats/version.ts'
import { notOfCheckout } from '../../gates/engine/part-identity.ts'
import type { GateResult } from '../../gates/engine/result.ts'
import { GATES } from '../../gates/index.ts'
import { joinParts } from '../../gates/merge.ts'
import { mergeReports } from '../../report/merge.ts'
import { isRelease } from '../../report/policy.ts'
import { DEFAULT_REPORT_DIR, isReport } from '../../report/report.ts'
import { defineCommand } from '../command.ts'
import { gateOutput } from '../gate-output.ts'

export default defineCommand({
  positionals: `[FILES OR FOLDERS] (default ${DEFAULT_REPORT_DIR})`,
  flags: {
    'report-dir': {
      value: 'FOLDER',
      help: `Where the joined report of a Vitest run goes (default ${DEFAULT_REPORT_DIR})`,
    },
  },

  // The parts are the reports of Vitest runs, or the results that a command wrote with --out.
  async run(flags, { positionals }) {
    const paths = positionals.length > 0 ? positionals : [DEFAULT_REPORT_DIR]
    const isFolder = (await stat(paths[0]!).catch(() => undefined))?.isDirectory()
    if (isFolder || isReport(await readJson(paths[0]!))) {
      const { report, ...merged } = await mergeReports(paths, joinParts, { reportDir: flags['report-dir'] })
      return {
        ...merged,
        json: report,
        shortJson: { ...report, gates: report.gates.map((gate) => ({ ...gate, result: undefined, terms: undefined })) },
      }
    }
    if (flags['report-dir'])
      throw new GateInputError("model-gates merge: --report-dir does not apply to a command's results")
    const parts = await Promise.all(paths.map(readPart))
    const result = joinParts(parts)
    const elsewhere = notOfCheckout([parts[0]!.shard!.identity?.['the commit']], process.cwd())
    if (elsewhere && isRelease()) throw new Error(elsewhere)
    if (elsewhere) result.notes = [...(result.notes ?? []), elsewhere]
    return gateOutput(result, GATES[result.gate])
  },
})

async function readPart(path: string): Promise<GateResult> {
  const json = await readJson(path)
  if (!isRecord(json) || !isRecord(json.shard) || !Array.isArray(json.checks) || !Array.isArray(json.backends)) {
    throw new GateInputError(`${showPath(path)} is not a part. Make one with MODEL_GATES_SHARD=1/2 and --out.`)
  }
  checkVersion(showPath(path), json.format_version, 1)
  return json as unknown as GateResult
}
