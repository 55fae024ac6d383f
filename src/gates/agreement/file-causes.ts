// What a red gate adds when its sides are files of one format: what differs in those files.
import { basename } from 'node:path'
import type { Backend } from '../../backends/backend.ts'
import { cachedSourceOf } from '../../backends/diff-models.ts'
import { isGateInputError, messageOf } from '../../base/errors.ts'
import { MAX_MESSAGE_LINES, plural, printable, shorten } from '../../base/text.ts'
import { differenceLine, type ModelDifference, type ModelSource } from '../../formats/diff/difference.ts'
import { diffSources, formatOf, type ModelDiff } from '../../formats/diff/index.ts'
import { type Gate, once } from '../engine/gate.ts'
import { inquiryOf } from '../engine/inquiry.ts'
import type { Outcome } from '../engine/result.ts'
import { isPartial, readShard } from '../engine/shard.ts'
import { whyIdle } from './idle-settings.ts'
import type { AgreementOptions } from './options.ts'
import { wrapPlan } from './stored/plan.ts'

/** No difference in the files explains it. */
const LATENCY_CHECK = 'keeps the latency limit'
const MOST_CAUSES = 4
const TIME_LIMIT_MS = 60_000
const LEAST_TIME_MS = 1000
/** What a backend lists after its model, when that is no tokenizer. */
const NO_TOKENIZER = /(^|_)config\.json$|^(modules|special_tokens_map|added_tokens|chat_template)\.json$/

/** It is plain JSON, so that a part can carry it to the merge, where the files may be absent. */
interface FileCauses {
  lines?: string[]
  note?: string
}

export function withFileCauses<Figures extends object>(
  gate: Gate<AgreementOptions, Figures>,
): Gate<AgreementOptions, Figures> {
  return {
    ...gate,
    plan(options, session) {
      const plan = gate.plan(options, session)
      // A search runs the gate many times, and compares the files itself.
      if (inquiryOf(options)) return plan
      const shard = readShard()
      let found: FileCauses = {}
      let deadline = Infinity
      const look = once(async () => {
        // A time-out would take the place of the check's own message.
        const ms = Math.min(TIME_LIMIT_MS, (deadline - performance.now()) / 2)
        return (found = causesIn(await compareFiles(options, session.signal, ms), options))
      })

      async function around(run: () => Promise<Outcome>, index: number): Promise<Outcome> {
        if (plan.checks[index]!.name === LATENCY_CHECK) return run()
        deadline = performance.now() + (options.timeout ?? Infinity)
        const outcome = await run().catch(async (cause: unknown) => {
          const { lines }: FileCauses = isGateInputError(cause) || session.signal.aborted ? {} : await look()
          throw lines ? new Error(withLines(messageOf(cause), lines), { cause }) : cause
        })
        // No part knows whether the merge will be red, so the first one looks in any case.
        if (outcome.status === 'failed' || (isPartial(shard) && shard!.index === 1)) await look()
        return withCauses(outcome, found)
      }

      return wrapPlan(plan, around, (findings) => {
        const { shard: part, notes = [] } = findings
        if (!found.lines && !found.note) return findings
        return {
          ...findings,
          notes: found.note && !isPartial(shard) ? [...notes, found.note] : notes,
          ...(part?.data ? { shard: { ...part, data: { ...part.data, fileCauses: found } } } : {}),
        }
      })
    },

    join(data) {
      const joined = gate.join!(data)
      const [found] = data.flatMap((part) => (part as { fileCauses?: FileCauses }).fileCauses ?? [])
      const red = joined.checks.filter(({ name, status }) => status === 'failed' && name !== LATENCY_CHECK)
      if (!found || red.length === 0) return joined
      return {
        ...joined,
        checks: joined.checks.map((check) => (red.includes(check) ? withCauses(check, found) : check)),
        notes: [...(joined.notes ?? []), ...(found.note ? [found.note] : [])],
      }
    },
  }
}

function withCauses<T extends Outcome>(outcome: T, { lines }: FileCauses): T {
  return outcome.status === 'failed' && lines ? { ...outcome, message: withLines(outcome.message, lines) } : outcome
}

const withLines = (message: string, lines: string[]): string =>
  [shorten(message, MAX_MESSAGE_LINES - lines.length - 1), '', ...lines].join('\n')

/** Nothing, unless the sides are two models' files of one format. It never throws, and says in words why it failed. */
export async function compareFiles(
  { reference, candidate }: Pick<AgreementOptions, 'reference' | 'candidate'>,
  signal: AbortSignal | undefined,
  ms: number = TIME_LIMIT_MS,
): Promise<ModelDiff | { failure: string } | undefined> {
  const [ours, theirs] = await Promise.all([reference, candidate].map((side) => filesOf(side).catch(() => undefined)))
  if (!ours || !theirs || ours.format !== theirs.format || ours.key === theirs.key) return undefined
  const failure = (cause: string) => ({ failure: `the two model files could not be compared: ${cause}` })
  const outOfTime = failure('there was too little time. model-gates diff has no limit')
  if (ms < LEAST_TIME_MS) return outOfTime
  const limit = AbortSignal.timeout(Math.floor(ms))
  try {
    return await diffSources([ours.source, theirs.source], { signal: AbortSignal.any([limit, signal ?? limit]) })
  } catch (error) {
    return limit.aborted ? outOfTime : failure(printable(messageOf(error), 200))
  }
}

function causesIn(found: Awaited<ReturnType<typeof compareFiles>>, options: AgreementOptions): FileCauses {
  if (!found) return {}
  if ('failure' in found) return { note: found.failure }
  const { differences, notes } = found
  if (differences.length === 0)
    return { note: ['no difference beyond quantization was found in the two model files', ...notes].join('; ') }
  const idle = differences.filter((one) => whyIdle(one, options))
  const shown = [...leading(differences.filter((one) => !idle.includes(one))), ...idle].slice(0, MOST_CAUSES)
  const count = shown.length < differences.length ? `. model-gates diff --json lists them all` : ''
  const headline = `The model files have ${plural(differences.length, 'difference')} beyond quantization (reference → candidate)${count}:`
  return { lines: [`  ${headline}`, ...shown.map((one) => `  ${differenceLine(one)}`)] }
}

/** The first of each area, so that many weights do not hide one setting; and then the rest. */
function leading(differences: ModelDifference[]): ModelDifference[] {
  const firsts = differences.filter(({ area }, at) => area !== differences[at - 1]?.area)
  const chosen = new Set([...new Set([...firsts, ...differences])].slice(0, MOST_CAUSES))
  return differences.filter((one) => chosen.has(one))
}

async function filesOf(backend: Backend): Promise<{ source: ModelSource; format: string; key: string }> {
  const [model = '', second = ''] = (await backend.identity?.())?.files ?? []
  // A tokenizer that the backend was given takes the place of the one beside the model.
  const tokenizer = second.endsWith('.json') && !NO_TOKENIZER.test(basename(second)) ? second : undefined
  const source = await cachedSourceOf(model, tokenizer)
  return { source, format: await formatOf(source.path), key: `${source.path}\0${tokenizer}` }
}
