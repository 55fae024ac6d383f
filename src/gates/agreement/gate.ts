import type { Abilities } from '../../backends/backend.ts'
import type { FullVerdict } from '../../base/verdict.ts'
import { isFlaw } from '../../kinds/flaw.ts'
import type { Side } from '../../kinds/kind.ts'
import { classify } from '../../tasks/classify.ts'
import { type Gate, once } from '../engine/gate.ts'
import { inquiryOf } from '../engine/inquiry.ts'
import { type PartIdentity, partIdentity } from '../engine/part-identity.ts'
import type { Outcome, ResultWith } from '../engine/result.ts'
import { runGate } from '../engine/run.ts'
import { sameModel, sharesWeights } from '../engine/same-model.ts'
import { isPartial, measuredPart, readShard } from '../engine/shard.ts'
import { faultsWanted } from '../engine/strength.ts'
import { accuracyLimit } from './accuracy.ts'
import { loadCases, needExpected } from './cases.ts'
import { abilityNotes } from './ability-notes.ts'
import { type AgreementCheck, agreementChecks } from './checks.ts'
import { noDoubts, watchPair, withDoubts } from './doubts.ts'
import { judgeFaults } from './faults.ts'
import { type AgreementFigures, agreementFindings, verdictsOf } from './figures.ts'
import { withFileCauses } from './file-causes.ts'
import { measureLatency } from './latency.ts'
import { machineFacts } from './machine.ts'
import { nextStepsFor, withNextSteps } from './next-steps.ts'
import { type AgreementOptions, checkAgreementOptions, DEFAULT_MAX_SKIP_RATE } from './options.ts'
import { measurePairs, openSides, type Work } from './pairs.ts'
import { type AgreementRun, type AgreementSettings, joinRuns, keyOf, mediaOf, toPart } from './part.ts'
import { withStoredReference } from './stored/index.ts'
import { agreementHeldTo, agreementTerms } from './terms.ts'
import { agreementView } from './view.ts'

export type AgreementResult = ResultWith<AgreementFigures>

const comparingGate: Gate<AgreementOptions, AgreementFigures> = withStoredReference({
  kind: 'agreement',

  plan(options, session) {
    const { task, limits, own, measuring } = checkAgreementOptions(options)
    const { reference, batchSize, maxLatencyRatio, maxSkipRate = DEFAULT_MAX_SKIP_RATE } = options
    const candidate = { backend: options.candidate, batchSize, plantFaults: faultsWanted() }
    const inquiry = inquiryOf(options)
    const shard = inquiry ? undefined : readShard()
    const settings: AgreementSettings = {
      reference: reference.name,
      candidate: options.candidate.name,
      manifest: typeof options.cases === 'string' ? options.cases : null,
      unit: 'unit' in task ? task.unit : 'case',
      limits,
      maxSkipRate,
      batchSize: batchSize ?? null,
      maxLatencyRatio: maxLatencyRatio ?? null,
      task: task === classify ? undefined : options.task,
      ...(options.truncate && { truncate: true }),
      ...(options.sameTokens === false && { sameTokens: false }),
      ...(options.topTokens && { topTokens: options.topTokens }),
      ...(options.maxSkipRate !== undefined && { acceptsRefusals: true }),
      search: options.queries ? { k: options.k } : undefined,
    }
    const loadMs: AgreementRun['loadMs'] = { reference: null, candidate: null }
    const doubts = noDoubts()
    const run: AgreementRun = { settings, rows: [], latency: null, machine: null, computeUnits: null, loadMs, doubts }
    let verdicts: FullVerdict[] = []
    let key = ''
    let loaded: Work['cases'] | undefined
    let identity: PartIdentity | undefined

    const measure = once(async (): Promise<Work> => {
      const open = async (): Promise<Abilities> => (await openSides(session, task, reference, candidate)).reference
      const { cases: all, notes } = await loadCases(task, options, open)
      loaded = all
      const cases = inquiry?.pick(all) ?? all
      if (notes.length > 0) run.caseNotes = notes
      if (accuracyLimit(limits) !== undefined) needExpected({ cases: all, notes })
      const work: Work = {
        task,
        cases,
        options,
        measuring,
        shard,
        watch: (one, pair) => watchPair(doubts, task, one, pair),
      }
      const sides = await openSides(session, task, reference, candidate)
      if ('settle' in task) {
        const { method, limits: unmeasured } = task.settle!(sides, options, own)
        Object.assign(settings, { method, unmeasured, limits: { ...limits, ...unmeasured } })
      }
      if (shard) {
        key = keyOf(settings, cases)
        identity = await partIdentity({ reference, candidate: options.candidate })
        identity["the digest of the cases' files"] = await mediaOf(task, cases)
      }
      for await (const rows of measurePairs(session, work, reference, [candidate])) run.rows = rows
      for (const { role, load_ms, replayed } of session.backends) loadMs[role as Side] = replayed ? null : load_ms
      const units = (await options.candidate.identity?.())?.settings?.computeUnits
      run.computeUnits = typeof units === 'string' ? units : null
      run.machine = await machineFacts()
      if (!inquiry) run.nextSteps = await nextStepsFor(options)
      run.abilityNotes = abilityNotes(task, sides)
      // With batchSize, a model is rightly held to itself.
      if (!batchSize) {
        const differ = run.rows.some(({ measures }) => measures.some((one) => isFlaw(one) || one.error > 0))
        const ours = { backend: reference, abilities: sides.reference }
        const theirs = { backend: options.candidate, abilities: sides.candidate }
        doubts.sameModel = await sameModel(ours, theirs, differ)
        if (!differ && !doubts.sameModel && (await sharesWeights(ours, theirs))) doubts.noEffect = true
      }
      verdicts = verdictsOf(run, isPartial(shard))
      await inquiry?.see({ task, rows: run.rows, sides })
      return work
    })

    async function time(work: Work): Promise<void> {
      const cases = run.rows.flatMap(({ position, skipped }) => (skipped ? [] : work.cases[position]!))
      const limit = { maxRatio: maxLatencyRatio!, timeBudget: options.latencyBudget ?? 60_000 }
      if (cases.length > 0)
        run.latency = await measureLatency(
          { ...work, cases },
          await openSides(session, task, reference, candidate),
          limit,
        )
    }

    async function runCheck(check: AgreementCheck): Promise<Outcome> {
      const work = await measure()
      if (check.timed) await time(work)
      if (!isPartial(shard)) return withNextSteps(check, { ...run, verdicts })
      // No other part can make up for an output that cannot be compared.
      const flawed = run.rows.some(({ measures }) => measures.some(isFlaw))
      const outcome = flawed && !check.preparatory ? check.judge({ ...run, verdicts }) : undefined
      return outcome?.status === 'failed' ? outcome : measuredPart(shard!)
    }

    return {
      checks: agreementChecks(settings).map((check) => ({ ...check, run: () => runCheck(check) })),
      findings: () => ({
        ...withDoubts(agreementFindings({ ...run, verdicts }), isPartial(shard) ? undefined : doubts),
        shard: shard && { ...shard, key, identity, data: run.machine ? toPart(run) : null },
      }),
      judgeFaults: () => judgeFaults(run),
      terms: () => agreementTerms(options, settings, loaded),
    }
  },

  join(data) {
    const run = joinRuns(data as AgreementRun[])
    const judged = { ...run, verdicts: verdictsOf(run) }
    const checks = agreementChecks(run.settings).map((check) => ({
      name: check.name,
      preparatory: check.preparatory,
      ...withNextSteps(check, judged),
    }))
    return { checks, ...withDoubts(agreementFindings(judged), run.doubts) }
  },

  view: agreementView,
  heldTo: agreementHeldTo,
})

export const agreementGate = withFileCauses(comparingGate)

/** Holds a candidate to a reference on cases or forced texts. This is `describeBackendAgreement` without a test runner. */
export function runBackendAgreement(options: AgreementOptions): Promise<AgreementResult> {
  return runGate(agreementGate, options)
}
