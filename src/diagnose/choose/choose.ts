import { updatesSnapshots } from '../../backends/approved/index.ts'
import { type Backend, isBackend } from '../../backends/backend.ts'
import { storedIn } from '../../backends/stored.ts'
import { GateInputError, isGateInputError, messageOf } from '../../base/errors.ts'
import { checkValue, is } from '../../base/options.ts'
import { distinctNames, listNames, printable } from '../../base/text.ts'
import { compareFiles } from '../../gates/agreement/file-causes.ts'
import type { AgreementResult } from '../../gates/agreement/gate.ts'
import { type AgreementOptions, checkAgreementOptions } from '../../gates/agreement/options.ts'
import { meanMs, type Spent, withClock } from '../clock.ts'
import { distanceOf, setLimits } from '../figure.ts'
import { remembering } from '../remember.ts'
import { runTrial } from '../trial.ts'
import { bestOf, ownBlocker } from './best.ts'
import { backendByEnding, bytesOf, expandModels } from './candidates.ts'
import { INTERVAL_SEED, intervalsOf } from './intervals.ts'
import type { ChoiceResult, ChoiceRow } from './result.ts'

export interface ChooseOptions extends Omit<AgreementOptions, 'candidate'> {
  /** Backends, or the paths and `hf:` names of models. A path may be a pattern, such as `models/*.gguf`. */
  candidates: readonly (Backend | string)[] | string
  /** The backend for a model that is given by name. Default: `onnx({ model })` or `llamaCpp({ model })`, by its ending. */
  backendFor?: (model: string) => Backend
}

/** Runs each candidate's agreement gate against one run of the reference, and names the smallest that passes. */
export async function chooseCandidate(options: ChooseOptions): Promise<ChoiceResult> {
  checkValue('choose: the options', options, is.object)
  const { candidates: _, backendFor: __, ...gate } = options
  const { reference, signal } = gate
  const { backends, names, notes } = await listCandidates(options)
  const { task } = checkAgreementOptions({ ...gate, candidate: backends[0]! })
  // The gate times calls, and not streams.
  const clocked = (backend: Backend, spent: Spent): Backend =>
    'call' in task || storedIn(backend) ? backend : withClock(backend, spent)

  const referenceSpent: Spent = new Map()
  // Once the cases are measured, the reference is only asked in order to time it.
  let isMeasured = false
  const inspect = async (): Promise<void> => void (isMeasured = true)
  // A file of answers is kept already.
  const kept = storedIn(reference)
    ? undefined
    : remembering(clocked(reference, referenceSpent), { repeats: true, isLive: () => isMeasured })
  const rows: ChoiceRow[] = []
  let referenceMs: number | null = null
  try {
    for (const [at, backend] of backends.entries()) {
      const [name, spent]: [string, Spent] = [names[at]!, new Map()]
      const sides = { reference: kept ?? reference, candidate: clocked(backend, spent) }
      isMeasured = false
      const trial = await runTrial(name, { ...gate, ...sides }, { inspect }).catch((cause: unknown) => {
        if (signal?.aborted) throw cause
        const Failure = isGateInputError(cause) ? GateInputError : Error
        throw new Failure(`choose: with ${printable(name, 200)}, ${messageOf(cause)}`, { cause })
      })
      const { result } = trial
      const files = await compareFiles({ reference, candidate: backend }, signal)
      signal?.throwIfAborted()
      const differences = files && 'differences' in files ? files.differences : []
      if (files && 'failure' in files) result.notes.push(files.failure)
      if (differences.length > 0)
        result.notes.push(
          `its files differ beyond quantization, in ${listNames(
            differences.map(({ where }) => where),
            3,
          )}`,
        )
      rows.push({
        name,
        bytes: await bytesOf(backend),
        pass: result.pass,
        blocked: ownBlocker(result),
        measured: result.measured,
        intervals: intervalsOf(trial),
        ms: result.candidate_p50_ms ?? meanMs(spent, result),
        differences,
        result,
      })
      // Later runs are answered from memory.
      if (at === 0) referenceMs = result.reference_p50_ms ?? meanMs(referenceSpent, result)
      else if (kept) forgetReferenceTimes(result)
    }
  } finally {
    await kept?.close()
  }
  if (kept?.isFull() && rows.length > 1)
    notes.push("the reference's outputs were too many to keep, so it computed some again for each candidate")

  const passing = rows.filter(({ pass }) => pass)
  const unsized = passing.filter(({ bytes }) => bytes === null).map(({ name }) => name)
  if (unsized.length > 0 && passing.length > 1)
    notes.push(`the size of ${listNames(unsized)} is not known, so each counts as the largest, in the order given`)
  const best = bestOf(rows)
  return {
    best: best?.name ?? null,
    rows,
    reference: { name: reference.name, bytes: await bytesOf(reference), ms: referenceMs },
    unit: rows[0]!.result.unit,
    limits: Object.fromEntries(rows.flatMap(({ result }) => setLimits(result)).map(({ name, limit }) => [name, limit])),
    seed: INTERVAL_SEED,
    notes: [...passedOver(rows, best), ...notes, ...(best ? narrowPasses(best) : []), ...gateNotes(rows)],
  }
}

async function listCandidates(
  options: ChooseOptions,
): Promise<{ backends: Backend[]; names: string[]; notes: string[] }> {
  const { reference, candidates, backendFor = backendByEnding } = options
  if ('candidate' in options) throw new GateInputError('choose: give candidates, a list, in place of candidate')
  checkValue('choose: reference', reference, isBackend)
  checkValue('choose: candidates', candidates, is.either(is.listOf(is.either(isBackend, is.text)), is.text))
  checkValue('choose: backendFor', backendFor, is.function)
  const stored = storedIn(reference)
  if (stored?.kind === 'approved' && (stored.update ?? updatesSnapshots()))
    throw new GateInputError('choose: it approves no answers. Give approved(path, { update: false }).')

  const given = [candidates].flat()
  const named = given.filter((one) => typeof one === 'string')
  if (options.backendFor && named.length === 0)
    throw new GateInputError('choose: backendFor applies to candidates that are given by name, and none is')
  const { models, notes } = await expandModels(named, (await reference.identity?.())?.files?.[0])
  const listed = given.flatMap<Backend | string>((one) => (typeof one === 'string' ? models.get(one)!.splice(0) : one))
  const backends = listed.map((one) => (typeof one === 'string' ? backendFor(one) : one))
  for (const backend of backends) checkValue('choose: what backendFor returns', backend, isBackend)
  if (backends.length === 0) throw new GateInputError('choose: there is no candidate but the reference itself')
  return { backends, names: await namesOf(backends, listed), notes }
}

/** Backends of one name, as with a folder for each candidate, go by their files. */
async function namesOf(backends: Backend[], listed: (Backend | string)[]): Promise<string[]> {
  const paths = await Promise.all(
    listed.map(async (one) => (typeof one === 'string' ? one : (await one.identity?.())?.files?.[0])),
  )
  return distinctNames(
    backends.map(({ name }, at) => {
      const isShared = backends.some((other, place) => other.name === name && paths[place] !== paths[at])
      return isShared && paths[at] ? paths[at] : name
    }),
  )
}

/** Why a candidate that passes, and is no larger, is not the best. */
function passedOver(rows: ChoiceRow[], best: ChoiceRow | undefined): string[] {
  return rows.flatMap(({ name, pass, bytes, blocked, differences }) => {
    if (!pass || name === best?.name || (bytes ?? Infinity) > (best?.bytes ?? Infinity)) return []
    const why =
      blocked ?? (differences.length > 0 && best?.differences.length === 0 && 'its files differ, and it saves under 1%')
    return why ? `${printable(name, 200)} passes, but is not chosen: ${why}` : []
  })
}

function forgetReferenceTimes(result: AgreementResult): void {
  for (const name of ['load', 'p50', 'p95', 'total_p50'] as const) result[`reference_${name}_ms`] = null
  for (const one of result.cases) one.reference_ms = one.reference_total_ms = null
}

/** No count of cases keeps an interval within a limit that allows nothing, so such a limit is left out. */
function narrowPasses({ name, intervals, result }: ChoiceRow): string[] {
  const crossed = setLimits(result).filter((one) => {
    const worse = intervals[one.name]?.[one.bound === 'max' ? 1 : 0]
    const allowed = distanceOf(one, one.limit)
    return worse != null && allowed > 0 && distanceOf(one, worse) > allowed
  })
  return crossed.map(
    (one) =>
      `${printable(name, 200)} passes, but the interval of its ${one.name} crosses the limit. More cases would settle it`,
  )
}

/** Each once, with the names of its candidates unless all have it. */
function gateNotes(rows: ChoiceRow[]): string[] {
  return Array.from(new Set(rows.flatMap(({ result }) => result.notes)), (note) => {
    const names = rows.filter(({ result }) => result.notes.includes(note)).map(({ name }) => name)
    return names.length === rows.length ? note : `with ${listNames(names, 3)}: ${note}`
  })
}
