import { existsSync } from 'node:fs'
import { stat } from 'node:fs/promises'
import { join } from 'node:path'
import { GateInputError } from '../../base/errors.ts'
import { showPath } from '../../formats/files.ts'
import { filesAt, readReport } from '../read.ts'
import type { Report } from '../report.ts'
import { pairUp } from './pair.ts'

/** The report in a folder, or a report.json itself. Of a folder that has only parts, all that they hold, still as a part. */
export async function loadRun(path: string): Promise<Report> {
  if (!(await stat(path).catch(() => undefined))?.isDirectory()) return readReport(path)
  if (existsSync(join(path, 'report.json'))) return readReport(join(path, 'report.json'))

  const reports = await Promise.all((await filesAt(path)).sort().map(readReport))
  // As when an artifact is unpacked into a folder of its own name.
  const whole = reports.filter(({ part }) => !part)
  if (whole.length > 1)
    throw new GateInputError(`${showPath(path)} holds ${whole.length} reports. Name the folder of one.`)
  if (reports.length === 0) throw new GateInputError(`${showPath(path)} holds no report.json`)
  return (
    whole[0] ??
    reports.reduce((all, { gates }) => {
      const { added } = pairUp(all.gates, gates, [(gate) => JSON.stringify([gate.project, gate.file, gate.full_name])])
      return { ...all, gates: [...all.gates, ...added] }
    })
  )
}
