import type { AbilityName } from '../../backends/abilities.ts'
import { updatesSnapshots } from '../../backends/approved/index.ts'
import { type Backend, isBackend } from '../../backends/backend.ts'
import { storedIn } from '../../backends/stored.ts'
import { GateInputError, isGateInputError } from '../../base/errors.ts'
import { checkValue, is } from '../../base/options.ts'
import { sum } from '../../base/statistics.ts'
import { distinctNames, listNames, printable } from '../../base/text.ts'
import { agreementGate, type AgreementResult } from '../../gates/agreement/gate.ts'
import { measuredRuns } from '../../gates/agreement/measured-runs.ts'
import { type AgreementOptions, checkAgreementOptions } from '../../gates/agreement/options.ts'
import { GateRun } from '../../gates/engine/run.ts'
import { isPartial, readShard } from '../../gates/engine/shard.ts'
import { backendByEnding, bytesOf, expandModels } from './candidates.ts'
import { withClock } from './intercept.ts'
import { INTERVAL_SEED, intervalsOf } from './intervals.ts'
import { KeptReference } from './kept-reference.ts'
import type { ChoiceResult, ChoiceRow } from './result.ts'

export interface ChooseOptions extends Omit<AgreementOptions, 'candidate'> {
  /** Backends, or the paths and `hf:` names of models. A path may be a pattern, such as `models/*.gguf`. */
  candidates: readonly (Backend | string)[] | string
  /** The backend for a model that is given by name. Default: `onnx({ model })` or `llamaCpp({ model })`, by its ending. */
  backendFor?: (model: string) => Backend
}

type Spent = Map<AbilityName, number>

/** Runs each candidate's agreement gate against one run of the reference, and names the smallest that passes. */
export async function chooseCandidate(options: ChooseOptions): Promise<ChoiceResult> {
  checkValue('choose: the options', options, is.object)
  const { candidates: _, backendFor: __, ...gate } = options
  const { reference, signal } = gate
  const { backends, notes } = await listCandidates(options)
  const { task } = checkAgreementOptions({ ...gate, candidate: backends[0]! })
  const clocked = (backend: Backend, spent: Spent): Backend =>
    'call' in task || storedIn(backend) ? backend : withClock(backend, spent)

  const referenceSpent: Spent = new Map()
  // A file of answers is kept already.
  const kept = storedIn(reference) ? undefined : new KeptReference(clocked(reference, referenceSpent))
  const stop = (): void => kept?.abort(signal?.reason)
  signal?.addEventListener('abort', stop)
  const names = distinctNames(backends.map(({ name }) => name))
  const rows: ChoiceRow[] = []
  let referenceMs: number | null = null
  try {
    for (const [at, backend] of backends.entries()) {
      const spent: Spent = new Map()
      const sides = { ...gate, candidate: clocked(backend, spent) }
      const { result, intervals } = await runOne(sides, kept, names[at]!)
      const [name, bytes, { pass, measured }] = [names[at]!, await bytesOf(backend), result]
      rows.push({
        name,
        bytes,
        pass,
        measured,
        intervals,
        ms: result.candidate_p50_ms ?? meanMs(spent, result),
        result,
      })
      // Later runs are answered from memory.
      if (at === 0) referenceMs = result.reference_p50_ms ?? meanMs(referenceSpent, result)
      else if (kept) forgetReferenceTimes(result)
    }
  } finally {
    signal?.removeEventListener('abort', stop)
    await kept?.close()
  }

  const passing = rows.filter(({ pass }) => pass)
  const unsized = passing.filter(({ bytes }) => bytes === null).map(({ name }) => name)
  if (unsized.length > 0 && passing.length > 1)
    notes.push(`the size of ${listNames(unsized)} is not known, so each counts as the largest, in the order given`)
  const sizeOf = ({ bytes }: ChoiceRow): number => bytes ?? Number.MAX_VALUE
  return {
    best: passing.toSorted((a, b) => sizeOf(a) - sizeOf(b))[0]?.name ?? null,
    rows,
    reference: { name: reference.name, bytes: await bytesOf(reference), ms: referenceMs },
    unit: rows[0]!.result.unit,
    limits: limitsSet(rows),
    seed: INTERVAL_SEED,
    notes: [...notes, ...gateNotes(rows)],
  }
}

async function listCandidates(options: ChooseOptions): Promise<{ backends: Backend[]; notes: string[] }> {
  const { reference, candidates, backendFor = backendByEnding } = options
  if ('candidate' in options) throw new GateInputError('choose: give candidates, a list, in place of candidate')
  checkValue('choose: reference', reference, isBackend)
  checkValue('choose: candidates', candidates, is.either(is.listOf(is.either(isBackend, is.text)), is.text))
  checkValue('choose: backendFor', backendFor, is.function)
  if (isPartial(readShard()))
    throw new GateInputError('choose: it needs every case, and MODEL_GATES_SHARD is set. Run it without.')
  const stored = storedIn(reference)
  if (stored?.kind === 'approved' && (stored.update ?? updatesSnapshots()))
    throw new GateInputError('choose: it approves no answers. Give approved(path, { update: false }).')

  const given = [candidates].flat()
  const named = given.filter((one) => typeof one === 'string')
  if (options.backendFor && named.length === 0)
    throw new GateInputError('choose: backendFor applies to candidates that are given by name, and none is')
  const { models, notes } = await expandModels(named, (await reference.identity?.())?.files?.[0])
  const backends = given.flatMap((one) =>
    typeof one === 'string'
      ? models
          .get(one)!
          .splice(0)
          .map((model) => backendFor(model))
      : one,
  )
  for (const backend of backends) checkValue('choose: what backendFor returns', backend, isBackend)
  if (backends.length === 0) throw new GateInputError('choose: there is no candidate but the reference itself')
  return { backends, notes }
}

async function runOne(
  options: AgreementOptions,
  kept: KeptReference | undefined,
  name: string,
): Promise<Pick<ChoiceRow, 'result' | 'intervals'>> {
  // The first check measures every case. Whatever a later one asks of the reference, it asks in order to time it.
  let isMeasured = false
  const reference = kept?.forRun(() => isMeasured) ?? options.reference
  const run = new GateRun(agreementGate, { ...options, reference }, name, false)
  try {
    for (const index of run.checkNames.keys()) {
      await run.runCheck(index)
      isMeasured = true
    }
  } catch (cause) {
    if (!isGateInputError(cause)) throw cause
    throw new GateInputError(`choose: with ${printable(name, 200)}, ${cause.message}`, { cause })
  } finally {
    await run.session.close()
  }
  options.signal?.throwIfAborted()

  const result = run.result()
  const measured = measuredRuns.get(run.session)
  const drop = result.accuracy_change?.interval
  const all = { ...(measured && intervalsOf(measured)), ...(drop && { maxAccuracyDrop: drop }) }
  return { result, intervals: Object.fromEntries(Object.entries(all).filter(([limit]) => limit in result.measured)) }
}

/** A conversation is also scored, which no user waits for. */
function meanMs(spent: Spent, { checked }: AgreementResult): number | null {
  return spent.size === 0 || checked === 0 ? null : (spent.get('chat') ?? sum(spent.values())) / checked
}

function forgetReferenceTimes(result: AgreementResult): void {
  for (const name of ['load', 'p50', 'p95', 'total_p50'] as const) result[`reference_${name}_ms`] = null
  for (const one of result.cases) one.reference_ms = one.reference_total_ms = null
}

function limitsSet(rows: ChoiceRow[]): ChoiceResult['limits'] {
  const set = rows.flatMap(({ result, measured }) =>
    Object.entries(result.limits).filter(([name, limit]) => typeof limit === 'number' && name in measured),
  )
  return Object.fromEntries(set) as ChoiceResult['limits']
}

/** Each once, with the names of its candidates unless all have it. */
function gateNotes(rows: ChoiceRow[]): string[] {
  return Array.from(new Set(rows.flatMap(({ result }) => result.notes)), (note) => {
    const names = rows.filter(({ result }) => result.notes.includes(note)).map(({ name }) => name)
    return names.length === rows.length ? note : `with ${listNames(names, 3)}: ${note}`
  })
}
