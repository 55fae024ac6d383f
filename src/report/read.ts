import { readdir, stat } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { GateInputError, isRecord } from '../base/errors.ts'
import { checkValue, is, type Rule, rule } from '../base/options.ts'
import { fileError, showPath } from '../formats/files.ts'
import { readJson } from '../formats/text-file.ts'
import { checkVersion } from '../formats/version.ts'
import { forEachException } from './policy.ts'
import { isReport, type Report } from './report.ts'

export type PartReport = Report & { part: NonNullable<Report['part']> }

const MAX_PARTS = 10_000

const list = rule('an array', Array.isArray)
const text = rule('a string', (value) => typeof value === 'string')
const hasMessage = (value: unknown): boolean => isRecord(value) && !text(value.message)
const messages = rule('an array of objects with messages', (value) => Array.isArray(value) && value.every(hasMessage))
const shard = rule(
  'an index from 1 to a count',
  (value) =>
    value === undefined ||
    (isRecord(value) &&
      [value.index, value.count].every((one) => !is.positiveCount(one)) &&
      Number(value.index) <= Number(value.count) &&
      Number(value.count) <= MAX_PARTS),
)

const RUN_RULES = { release: is.boolean, policy: is.object, errors: list, notices: list, gates: list }
const GATE_RULES = {
  name: text,
  full_name: text,
  file: text,
  replay: text,
  gpu: is.boolean,
  duration_ms: is.nonNegative,
  devices: list,
  matchers: rule(
    'an array of calls with verdicts',
    (value) => Array.isArray(value) && value.every((call) => hasMessage(call?.verdict)),
  ),
  failures: messages,
  expected_failures: messages,
  retried_failures: messages,
  skip_reason: rule('a string or null', (value) => value === null || !text(value)),
  result: rule('a result or null', (value) => value === null || (isRecord(value) && !messages(value.checks))),
}

export async function readReport(path: string): Promise<Report> {
  const report = await readJson(path)
  const place = showPath(path)
  if (!isReport(report)) throw new GateInputError(`${place} is not a report.json of vitest-model-gates`)
  checkVersion(place, report.format_version, 1)
  // A member that is missing must not read as "nothing failed".
  checkMembers(`${place}: the report`, report, RUN_RULES)
  checkMembers(`${place}: policy`, report.policy, { require: list, allow: is.object })
  // An older release had fewer things to allow.
  report.policy.allow = { ...forEachException(() => []), ...report.policy.allow }
  checkMembers(
    `${place}: policy.allow`,
    report.policy.allow,
    forEachException(() => list),
  )
  if (report.part !== null) checkMembers(`${place}: part`, report.part, { files: shard, cases: shard })
  for (const [index, gate] of report.gates.entries()) checkMembers(`${place}: gates[${index}]`, gate, GATE_RULES)
  return report
}

function checkMembers(place: string, value: unknown, rules: Record<string, Rule>): void {
  checkValue(place, value, is.object)
  for (const [name, check] of Object.entries(rules)) {
    checkValue(`${place}.${name}`, (value as Record<string, unknown>)[name], check)
  }
}

/** Reads the files, and the parts that lie at any depth in the folders. There is always at least one. */
export async function readParts(paths: string[]): Promise<PartReport[]> {
  if (paths.length === 0) throw new GateInputError('there is nothing to merge: name the parts, or their folder')
  const parts: PartReport[] = []
  for (const path of paths) {
    const before = parts.length
    for (const file of await filesAt(path)) {
      const report = await readReport(file)
      // A folder may also hold the whole report of an earlier merge.
      if (report.part) parts.push({ ...report, part: report.part })
    }
    if (parts.length === before) {
      throw new GateInputError(`${showPath(path)} holds no part of a run. A part comes from MODEL_GATES_SHARD=1/2.`)
    }
  }
  return parts
}

export async function filesAt(path: string): Promise<string[]> {
  try {
    if (!(await stat(path)).isDirectory()) return [path]
    const names = await readdir(path, { recursive: true })
    return names.filter((name) => basename(name) === 'report.json').map((name) => join(path, name))
  } catch (error) {
    throw fileError('read', path, error)
  }
}
