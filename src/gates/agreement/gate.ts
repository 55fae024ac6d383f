import { splitState } from '../../backends/state.ts'
import { casesFromRows } from '../../formats/manifest.ts'
import { OUTPUT_FAULTS } from '../../kinds/distribution/faults.ts'
import { isMeasured } from '../../kinds/distribution/measure.ts'
import { type Gate, type GateResult, once, type Outcome, type Strength } from '../engine/gate.ts'
import { runGate } from '../engine/run.ts'
import { measuredPart, partKey, readShard } from '../engine/shard.ts'
import { faultsWanted, NO_EFFECT } from '../engine/strength.ts'
import { type AgreementCheck, agreementChecks } from './checks.ts'
import { type AgreementFigures, agreementFigures, judgeMeasures } from './figures.ts'
import { type Findings, joinFindings } from './findings.ts'
import { measureLatency } from './latency.ts'
import { machineFacts } from './machine.ts'
import { loadItems, measureAgreement } from './measure.ts'
import { type AgreementOptions, checkAgreementOptions, DEFAULT_MAX_SKIP_RATE } from './options.ts'
import type { Side } from './row.ts'

export type AgreementResult = GateResult & AgreementFigures

export const agreementGate: Gate<AgreementOptions, AgreementFigures> = {
  kind: 'agreement',

  plan(options, session) {
    const limits = checkAgreementOptions(options)
    const {
      reference,
      candidate,
      cases,
      maxSkipRate = DEFAULT_MAX_SKIP_RATE,
      batchSize = null,
      maxLatencyRatio = null,
    } = options
    // Rows given in code are checked now, so that a bad one is reported where the gate is declared.
    if (Array.isArray(cases)) casesFromRows(cases)
    const shard = readShard()
    const manifest = typeof cases === 'string' ? cases : null
    const unit = cases ? 'case' : 'position'
    const findings: Findings = {
      settings: {
        reference: reference.name,
        candidate: candidate.name,
        manifest,
        unit,
        limits,
        maxSkipRate,
        batchSize,
        maxLatencyRatio,
      },
      rows: [],
      latency: null,
      machine: null,
      computeUnits: null,
      loadMs: { reference: null, candidate: null },
    }
    let key = ''
    let measured = false

    const load = once(() => loadItems(options))
    const measure = once(async () => {
      const items = await load()
      // Paths differ between machines, so the manifest counts by what it holds.
      key = partKey({ ...findings.settings, manifest: null }, 'cases' in items ? items.cases.map(withoutImages) : items)
      findings.rows = await measureAgreement(items, { ...options, shard, plantFaults: faultsWanted() }, session)
      for (const { role, load_ms, replayed } of session.backends)
        findings.loadMs[role as Side] = replayed ? null : load_ms
      const units = (await candidate.identity?.())?.settings?.computeUnits
      findings.computeUnits = typeof units === 'string' ? units : null
      findings.machine = await machineFacts()
      measured = true
    })

    async function time(): Promise<void> {
      const items = await load()
      const checked = new Set(findings.rows.filter((row) => !row.skipped).map((row) => row.position))
      if (!('cases' in items) || checked.size === 0) return
      const sides = {
        reference: await session.open('reference', reference, 'classify'),
        candidate: await session.open('candidate', candidate, 'classify'),
      }
      const limit = { maxRatio: maxLatencyRatio!, timeBudget: options.latencyBudget ?? 60_000 }
      const cases = items.cases.filter(({ position }) => checked.has(position))
      findings.latency = await measureLatency(sides, cases, limit, session.signal)
    }

    async function run(check: AgreementCheck): Promise<Outcome> {
      await measure()
      if (check.timed) await time()
      return shard ? measuredPart(shard) : check.judge(agreementFigures(findings), findings)
    }

    return {
      checks: agreementChecks(findings.settings).map((check) => ({ ...check, run: () => run(check) })),
      figures: () => ({
        ...agreementFigures(findings),
        ...(shard && { shard: { ...shard, key, data: measured ? findings : null } }),
      }),
      judgeFaults: () => judgeFaults(findings),
    }
  },

  join(data) {
    const findings = joinFindings(data as Findings[])
    const figures = agreementFigures(findings)
    const checks = agreementChecks(findings.settings).map((check) => ({
      name: check.name,
      preparatory: check.preparatory,
      ...check.judge(figures, findings),
    }))
    return { checks, ...figures }
  },
}

function withoutImages({ state, ...rest }: { state: unknown }): object {
  return { ...rest, state: splitState(state).state }
}

// The faults were planted in the candidate's outputs as they arrived, so no model runs again.
function judgeFaults({ rows, settings }: Findings): Strength['faults'] {
  const healthy = rows.flatMap((row) => row.measures).filter(isMeasured)
  return OUTPUT_FAULTS.map((name) => {
    const measures = rows.flatMap((row) => row.planted?.[name] ?? row.measures)
    const unchanged = measures.every((one, at) => isMeasured(one) && one.error === healthy[at]!.error)
    if (unchanged) return { name, status: 'not-run', message: NO_EFFECT }
    const { choice, probability } = judgeMeasures(measures, settings.limits)
    const verdict = choice.pass ? probability : choice
    return { name, status: verdict.pass ? 'missed' : 'caught', message: verdict.message.split('\n')[0]! }
  })
}

/** Holds a candidate to a reference on cases or forced texts. This is `describeBackendAgreement` without a test runner. */
export function runBackendAgreement(options: AgreementOptions): Promise<AgreementResult> {
  return runGate(agreementGate, options)
}
