// What a red gate adds when its sides are files of one format: what differs in those files.
import { basename } from 'node:path'
import type { Backend } from '../../backends/backend.ts'
import { cachedSourceOf } from '../../backends/diff-models.ts'
import { isGateInputError, messageOf } from '../../base/errors.ts'
import { MAX_MESSAGE_LINES, plural, printable, shorten } from '../../base/text.ts'
import { differenceLine, type ModelDifference, type ModelSource } from '../../formats/diff/difference.ts'
import { diffSources, formatOf } from '../../formats/diff/index.ts'
import { type Gate, once } from '../engine/gate.ts'
import type { Outcome } from '../engine/result.ts'
import { isPartial, readShard } from '../engine/shard.ts'
import type { AgreementOptions } from './options.ts'
import { wrapPlan } from './stored/plan.ts'

/** No difference in the files explains it. */
const LATENCY_CHECK = 'keeps the latency limit'
const MOST_CAUSES = 4
const TIME_LIMIT_MS = 60_000
const NONE_FOUND =
  'the two model files differ by quantisation at most, as far as their settings and a sample of their weights show'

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
      const shard = readShard()
      let found: FileCauses = {}
      const look = once(async () => (found = await fileCauses(options, session.signal)))

      async function around(run: () => Promise<Outcome>, index: number): Promise<Outcome> {
        if (plan.checks[index]!.name === LATENCY_CHECK) return run()
        const outcome = await run().catch(async (cause: unknown) => {
          const { lines } = isGateInputError(cause) ? {} : await look()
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

/** It never throws: the gate is red whatever this finds. */
async function fileCauses({ reference, candidate }: AgreementOptions, signal: AbortSignal): Promise<FileCauses> {
  const [ours, theirs] = await Promise.all([reference, candidate].map((side) => filesOf(side).catch(() => undefined)))
  if (!ours || !theirs || ours.format !== theirs.format || ours.key === theirs.key) return {}
  try {
    const { differences, notes } = await diffSources([ours.source, theirs.source], {
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIME_LIMIT_MS)]),
    })
    if (differences.length === 0) {
      const gaps = notes.filter((note) => /not compared|could not be found|not checked|signs and scales/.test(note))
      return { note: [NONE_FOUND, ...gaps].join('; but ') }
    }
    const shown = leading(differences)
    const count = shown.length < differences.length ? `. model-gates diff lists all ${differences.length}` : ''
    const headline = `The model files have ${plural(differences.length, 'difference')} beyond quantisation (reference → candidate)${count}:`
    return { lines: [`  ${headline}`, ...shown.map((one) => `  ${differenceLine(one)}`)] }
  } catch (error) {
    return { note: `the two model files could not be compared: ${printable(messageOf(error), 200)}` }
  }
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
  const tokenizer = second.endsWith('.json') && basename(second) !== 'config.json' ? second : undefined
  const source = await cachedSourceOf(model, tokenizer)
  return { source, format: await formatOf(source.path), key: `${source.path}\0${tokenizer}` }
}
