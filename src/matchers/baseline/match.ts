import { join, relative } from 'node:path'
import { GateInputError, isGateInputError } from '../../base/errors.ts'
import { checkOptions, checkValue, is } from '../../base/options.ts'
import { formatCount, MAX_MESSAGE_LINES, printable } from '../../base/text.ts'
import { broken, type Verdict } from '../../base/verdict.ts'
import { type Baseline, encodeBaseline, readBaseline } from '../../formats/baseline/file.ts'
import { baselineFileName, baselineFolder } from '../../formats/baseline/location.ts'
import { showPath, writeAtomically } from '../../formats/files.ts'
import { attachDiff } from '../attach-diff.ts'
import type { MatcherContext } from '../define-matcher.ts'
import { type Comparison, KINDS } from './kinds.ts'
import { describeMaker, makerChanges, resolveMadeBy } from './made-by.ts'
import type { BaselineOptions, BaselineUse, MadeBy } from './options.ts'

interface Assertion {
  candidate: unknown
  name: string
  kind: BaselineOptions['kind']
  limits: object
  madeBy: MadeBy
  maxBytes: number
  path: string
  shownPath: string
}

interface Outcome extends Comparison {
  status: BaselineUse['status']
}

/** For each run of a test file, the last assertion on each baseline. The next one waits for it, and learns what it did. */
const runs = new WeakMap<object, Map<string, Promise<Outcome['status'] | undefined>>>()

export async function matchBaseline(
  context: MatcherContext,
  candidate: unknown,
  name: string,
  options: BaselineOptions,
): Promise<Verdict & { baseline: BaselineUse }> {
  const task = context.task!
  const checked = checkArguments(task, name, options)
  const file = baselineFileName(name, options.kind)
  const path = join(baselineFolder(task.file.filepath), file)
  const assertion = { ...checked, candidate, name, path, shownPath: showPath(relative(process.cwd(), path)) }
  const mode = context.isNot ? 'none' : context.snapshotState.snapshotUpdateState

  const turns = runs.get(task.file) ?? new Map<string, Promise<Outcome['status'] | undefined>>()
  const earlier = turns.get(file)
  const pending = Promise.resolve(earlier).then((status) => decide(assertion, mode, status))
  runs.set(
    task.file,
    turns.set(
      file,
      pending.then(({ status }) => status).catch(() => earlier),
    ),
  )

  const outcome = await pending
  return { ...(await attachDiff(context, outcome)), baseline: { file, status: outcome.status } }
}

function checkArguments(task: object, name: string, options: BaselineOptions) {
  const where = 'toMatchModelBaseline'
  checkValue(`${where}: the name`, name, is.text)
  checkValue(`${where}: kind`, options?.kind, is.oneOf(...Object.keys(KINDS)))
  const { kind, madeBy, maxBytes = 8 * 2 ** 20, ...limits } = options
  const rules = { ...KINDS[kind].rules, kind: is.anything, madeBy: is.object, maxBytes: is.positiveCount }
  checkOptions<object>(`${where} (${kind})`, options, rules)
  KINDS[kind].checkLimits?.(limits)
  return { kind, limits, maxBytes, madeBy: resolveMadeBy(task, madeBy) }
}

async function decide(assertion: Assertion, mode: string, earlier: Outcome['status'] | undefined): Promise<Outcome> {
  const { shownPath } = assertion
  // Otherwise a retry would pass against what its first attempt wrote.
  if (earlier === 'written') {
    return { status: 'written', verdict: broken(`${shownPath} was written in this run. Review it, and run again.`) }
  }

  const stored = await readBaseline(assertion.path)
  if (!stored) {
    if (mode !== 'none') return write(assertion, mode === 'all' ? 'updated' : 'written', 'missing')
    const advice = 'It is never written in CI or under .not: run the test locally, then commit the file.'
    return { status: 'missing', verdict: broken(`there is no baseline at ${shownPath}. ${advice}`) }
  }

  // Two assertions that share a baseline and disagree would rewrite it in turn, and both pass.
  const mayRewrite = mode === 'all' && earlier !== 'compared' && earlier !== 'updated'
  const comparison = 'damage' in stored ? stored.damage : await compareWith(assertion, stored)
  if (typeof comparison !== 'string' && comparison.verdict.pass) {
    return { ...comparison, status: earlier === 'updated' ? 'updated' : 'compared' }
  }
  if (mayRewrite) return write(assertion, 'updated', 'compared')
  if (typeof comparison === 'string') {
    throw new GateInputError(`cannot use ${shownPath}: ${comparison}. Restore it, or run with -u to write it again.`)
  }

  const changes = makerChanges((stored as Baseline).madeBy, await describeMaker(assertion.madeBy))
  const advice =
    mode === 'all' ? 'An earlier assertion in this run holds to it.' : 'If the change is meant, run with -u.'
  const footer = [
    '',
    ...changes.map((change) => `  Since the baseline, ${change}`),
    `  Baseline: ${shownPath}. ${advice}`,
  ]
  const message = [...shorten(comparison.verdict.message, MAX_MESSAGE_LINES - footer.length), ...footer].join('\n')
  return { ...comparison, status: 'compared', verdict: { ...comparison.verdict, message } }
}

/** A string in place of the comparison says why the baseline cannot serve. A candidate at fault gives a verdict. */
async function compareWith(assertion: Assertion, stored: Baseline): Promise<Comparison | string> {
  const { candidate, kind, limits } = assertion
  if (stored.kind !== kind) return `it holds the kind ${printable(stored.kind)}, not ${kind}`
  try {
    return await KINDS[kind].compare(candidate, stored.value, limits)
  } catch (error) {
    if (!isGateInputError(error)) throw error
    const verdict = await findFault(assertion)
    return verdict ? { verdict } : error.message.replace(/\.$/, '')
  }
}

/** A candidate that cannot be compared with itself would be a broken baseline. */
async function findFault({ candidate, kind, limits }: Assertion): Promise<Verdict | undefined> {
  try {
    const { verdict } = await KINDS[kind].compare(candidate, candidate, limits)
    return verdict.pass ? undefined : verdict
  } catch (error) {
    if (!isGateInputError(error) || !error.message.includes('the reference')) throw error
    return broken(error.message.replace('the reference', 'the candidate'))
  }
}

async function write(
  assertion: Assertion,
  status: 'written' | 'updated',
  otherwise: Outcome['status'],
): Promise<Outcome> {
  const { candidate, name, kind, maxBytes, shownPath } = assertion
  const fault = await findFault(assertion)
  if (fault)
    return { status: otherwise, verdict: { ...fault, message: `${fault.message}\n  ${shownPath} was not written.` } }

  const value = (await KINDS[kind].keep?.(candidate)) ?? candidate
  const bytes = encodeBaseline({ name, kind, value, madeBy: await describeMaker(assertion.madeBy) })
  if (bytes.length > maxBytes) {
    const sizes = `would take ${formatCount(bytes.length)} bytes, and maxBytes is ${formatCount(maxBytes)}`
    throw new GateInputError(`${shownPath} ${sizes}. Keep a part of the outputs, or raise maxBytes.`)
  }
  await writeAtomically(assertion.path, bytes)
  if (status === 'updated') return { status, verdict: { pass: true, compared: true, message: `wrote ${shownPath}` } }
  return {
    status,
    verdict: broken(`there was no baseline, so ${shownPath} was written. Review it, commit it, and run again.`),
  }
}

/** Keeps the last lines, which hold the limit that would pass. */
function shorten(message: string, maxLines: number): string[] {
  const lines = message.split('\n')
  return lines.length <= maxLines ? lines : [...lines.slice(0, maxLines - 3), '  …', ...lines.slice(-2)]
}
