import { existsSync } from 'node:fs'
import { basename } from 'node:path'
import type { Backend } from '../../backends/backend.ts'
import { GateInputError, isGateInputError } from '../../base/errors.ts'
import { checkOptions, checkValue, is, rule } from '../../base/options.ts'
import { sum } from '../../base/statistics.ts'
import { listNames, plural, printable } from '../../base/text.ts'
import { showPath } from '../../formats/files.ts'
import type { Case } from '../../formats/manifest.ts'
import { toPlainJson } from '../../formats/plain-json.ts'
import type { AgreementResult } from '../../gates/agreement/gate.ts'
import { type AgreementOptions, checkAgreementOptions } from '../../gates/agreement/options.ts'
import type { BySide } from '../../tasks/task.ts'
import { meanMs, type Spent, withClock } from '../clock.ts'
import { holds, setLimits } from '../figure.ts'
import { filesOfGate, refuseOverwrite } from '../overwrite.ts'
import { type ProgressBar, progressBar } from '../progress-bar.ts'
import { remembering } from '../remember.ts'
import { failedChecks, type GateTrial, LATENCY_CHECK, runTrial, untimed } from '../trial.ts'
import { type FileDamage, damageOf } from './damage.ts'
import type { Mixer, Restorable } from './format.ts'
import { ggufFormat } from './gguf.ts'
import { repairMessage } from './message.ts'
import { onnxFormat } from './onnx.ts'
import type { RepairResult } from './result.ts'
import { type FoundMix, searchMix } from './search.ts'
import { type CaseSplit, splitCases } from './split.ts'
import { Workshop } from './workshop.ts'

export interface RepairOptions extends AgreementOptions {
  /** Where the repaired model goes. It is written only if it passes, and never over an input. */
  out: string
  /** The most runs of the gate. Default 60. */
  budget?: number
  /** The share of each limit that a mix must leave unused on the cases that are searched. Default 0.25. */
  margin?: number
  /** Restore only what the gate needs, and leave the other weights and nodes that differ beyond quantization. */
  keepDifferences?: boolean
}

const SEED = 1
/** The candidate, the mix with every part, and two tries at the verdict of two runs each. */
const OUTSIDE_SEARCH = 6
const LEAST_BUDGET = 10
const NEAR_REFERENCE = 0.8
/** With fewer held-out cases or positions than this, a note says how little they show. */
const FEW_CASES = 30

export const REPAIR_RULES = {
  out: is.text,
  keepDifferences: is.boolean,
  budget: rule(
    `a whole number of ${LEAST_BUDGET} or more`,
    (value) => Number.isSafeInteger(value) && (value as number) >= LEAST_BUDGET,
  ),
  margin: rule('a number from 0 to under 1', (value) => typeof value === 'number' && value >= 0 && value < 1),
}

/** Writes the smallest mix of the candidate and the reference that it finds to pass the agreement gate. */
export async function repairModel(all: RepairOptions): Promise<RepairResult> {
  checkValue('repair: the options', all, is.object)
  const { out, budget = 60, margin = 0.25, keepDifferences = false, ...options } = all
  checkOptions('repair', { out, budget, margin, keepDifferences }, REPAIR_RULES, ['out'])
  checkAgreementOptions(options)

  const signal = options.signal ?? new AbortController().signal
  const mixer = (await onnxFormat(options, signal)) ?? (await ggufFormat(options, signal))
  if (!mixer) {
    throw new GateInputError(
      `repair: it mixes two ONNX files or two GGUF files, and cannot mix ${printable(options.reference.name, 200)} with ${printable(options.candidate.name, 200)}. Give onnx() on both sides, or llamaCpp() or llamaServer().`,
    )
  }
  const workshop = new Workshop(mixer, out)
  const bar = progressBar('repair', budget, 'evaluations')
  try {
    await refuseOverwrite('repair', workshop.outputs, [...mixer.inputs, ...(await filesOfGate(options))])
    if (!out.toLowerCase().endsWith(mixer.extension))
      throw new GateInputError(
        `repair: the model is written as ${mixer.extension}, so ${showPath(out)} must end in that`,
      )
    await workshop.open()
    return await new Repair({ options, mixer, workshop, bar, out, budget, margin, keepDifferences }).run()
  } finally {
    bar.clear()
    await workshop.close()
    await mixer.close?.()
  }
}

interface RepairJob extends Required<Pick<RepairOptions, 'out' | 'budget' | 'margin' | 'keepDifferences'>> {
  options: AgreementOptions
  mixer: Mixer
  workshop: Workshop
  bar: ProgressBar
}

interface TimedTrial extends GateTrial {
  ms: Record<'reference' | 'candidate', number | null>
}

interface JudgedMix {
  restored: Restorable[]
  bytes: number
  heldOut: TimedTrial
  whole: TimedTrial | undefined
}

class Repair {
  readonly #job: RepairJob
  readonly #notes: string[] = []
  #evaluations = 0
  #isBeyondFiles = false

  constructor(job: RepairJob) {
    this.#job = job
  }

  async run(): Promise<RepairResult> {
    const { options, mixer, workshop } = this.#job
    const reference = remembering(options.reference)
    let first: TimedTrial, split: CaseSplit, found: Pick<FoundMix, 'restored' | 'safer'>
    try {
      first = await this.#trial({ ...untimed(options), reference })
      split = splitCases(first, SEED)
      found = first.result.pass ? { restored: [], safer: [] } : await this.#search(reference, split)
    } finally {
      await reference.close()
    }

    const damage = await damageOf(options, mixer)
    const added = this.#job.keepDifferences ? [] : damage.cheapToAdd(found.restored)
    const mended = (restored: Restorable[]): Restorable[] =>
      added.length > 0 ? mixer.parts.filter((part) => restored.includes(part) || added.includes(part)) : restored
    let mix = await this.#judge(mended(found.restored), split)
    const isWrong = failedChecks((mix.whole ?? mix.heldOut).result).some((name) => name !== LATENCY_CHECK)
    if (isWrong && (added.length > 0 || found.safer.length > found.restored.length)) {
      this.#notes.push(
        `${added.length > 0 ? 'another' : 'a smaller'} mix failed once the held-out cases were added, so this is their second use, and their verdict is a little kind`,
      )
      // Without what was added, since a change that diff did not see may make up for it.
      mix = await this.#judge(found.safer, split)
    } else if (added.length > 0) {
      this.#notes.push(
        `restored because they differ beyond quantization, though the search did not need them: ${listNames(
          added.map(({ name }) => name),
          3,
        )}. If that was meant, give keepDifferences (--keep-differences)`,
      )
    }
    const pass = mix.heldOut.result.pass && mix.whole?.result.pass === true
    if (pass) await workshop.keep()
    return this.#result(pass, first, mix, split, damage)
  }

  async #search(reference: Backend, { search }: CaseSplit): Promise<Pick<FoundMix, 'restored' | 'safer'>> {
    const { options, mixer, workshop, budget } = this.#job
    const { parts } = mixer
    const onSearch = (candidate: Backend): Promise<GateTrial> =>
      this.#trial({ ...untimed(options), reference, candidate }, search)
    const hasRoom = (result: AgreementResult, margin: number): boolean =>
      result.pass && setLimits(result).every((limit) => holds(limit, result, margin))

    const full = await onSearch((await workshop.write(parts)).backend)
    this.#isBeyondFiles = !full.result.pass
    if (this.#isBeyondFiles || parts.length === 0) return { restored: parts, safer: parts }
    const margin = hasRoom(full.result, this.#job.margin) ? this.#job.margin : 0
    if (margin < this.#job.margin) this.#notes.push('no margin was kept, since the mix with every part has none')

    const found = await searchMix({
      parts,
      floor: full.loss,
      budget: budget - OUTSIDE_SEARCH,
      evaluate: async (restored) => {
        const { backend } = await workshop.write(restored)
        // The same options have run, so what is refused now is the mix.
        const trial = await onSearch(backend).catch((error: unknown) => {
          if (!isGateInputError(error)) throw error
        })
        return { loss: trial?.loss ?? Infinity, holds: trial !== undefined && hasRoom(trial.result, margin) }
      },
    })
    if (found.grouped)
      this.#notes.push(
        `the ${plural(parts.length, 'part')} were tried in groups. A larger budget may find a smaller mix`,
      )
    return found
  }

  /** With the user's own reference, and nothing remembered. */
  async #judge(restored: Restorable[], split: CaseSplit): Promise<JudgedMix> {
    const { options, workshop } = this.#job
    const { backend: candidate, bytes } = await workshop.write(restored)
    const heldOut = await this.#trial({ ...untimed(options), candidate }, split.heldOut)
    const whole = heldOut.result.pass ? await this.#trial({ ...options, candidate }) : undefined
    return { restored, bytes, heldOut, whole }
  }

  async #trial(options: AgreementOptions, ids?: Set<string>): Promise<TimedTrial> {
    const spent: BySide<Spent> = { reference: new Map(), candidate: new Map() }
    // The gate times calls, and not streams.
    const clocked = (options.texts ?? options.task === 'chat') && {
      reference: withClock(options.reference, spent.reference),
      candidate: withClock(options.candidate, spent.candidate),
    }
    const pick = ids && ((cases: Case[]) => cases.filter(({ id }) => ids.has(id)))
    const trial = await runTrial(this.#job.bar.show(this.#evaluations++), { ...options, ...clocked }, { pick })
    const msOf = (side: 'reference' | 'candidate'): number | null =>
      trial.result[`${side}_p50_ms`] ?? meanMs(spent[side], trial.result)
    return { ...trial, ms: { reference: msOf('reference'), candidate: msOf('candidate') } }
  }

  #result(pass: boolean, first: TimedTrial, mix: JudgedMix, split: CaseSplit, damage: FileDamage): RepairResult {
    const { options, mixer, out } = this.#job
    const { restored, bytes, heldOut, whole } = mix
    const last = whole ?? heldOut
    const { checked, unit } = heldOut.result
    const differences = damage.leftBy(restored)
    const places = listNames(differences.map(({ where }) => where))
    const notes = [
      ...(pass && differences.length > 0
        ? [`it passes, though these still differ beyond quantization: ${places}`]
        : []),
      ...damage.notes,
      ...(!pass && existsSync(out) ? [`${showPath(out)} is from before this run, and was left as it was`] : []),
      ...this.#notes,
      ...(pass && checked < FEW_CASES ? [`only ${plural(checked, unit)} could be held out, which shows little`] : []),
      ...(mixer.notes?.(pass ? restored : [], damage.parts) ?? []),
      ...last.result.notes,
    ]
    const parent = (role: 'reference' | 'candidate') => ({ name: options[role].name, bytes: mixer.bytes[role] })
    const result: Omit<RepairResult, 'message'> = {
      pass,
      out: pass ? out : null,
      bytes,
      restored: restored.map(({ name }) => name),
      differences,
      evaluations: this.#evaluations,
      heldOut: heldOut.result,
      gate: whole?.result ?? null,
      cases: { search: [...split.search], heldOut: [...split.heldOut] },
      sizes: {
        reference: { ...parent('reference'), ms: last.ms.reference, measured: {} },
        candidate: { ...parent('candidate'), ms: first.ms.candidate, measured: first.result.measured },
        repaired: { name: basename(out), bytes, ms: last.ms.candidate, measured: whole?.result.measured ?? {} },
      },
      nearReference: bytes > NEAR_REFERENCE * mixer.bytes.reference && sum(restored.map((one) => one.bytes)) > 0,
      recipe: mixer.recipe(restored),
      notes,
      seed: SEED,
    }
    const facts = { parts: mixer.parts.length, isBeyondFiles: this.#isBeyondFiles }
    return toPlainJson({ ...result, message: repairMessage(result, facts) })
  }
}
