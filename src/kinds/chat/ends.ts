// Whether a reply ends where it should.
import { largest } from '../../base/statistics.ts'
import { formatCount, formatNumber, plural, printable } from '../../base/text.ts'
import type { Reply } from '../reply/read.ts'
import type { Answered, Step } from './answered.ts'

export interface ReplyEnd {
  /** What is wrong under any limit. It follows "the candidate". */
  wrong?: string
  /** By how many logits the scoring model would rather have gone on at the reply's end, or have ended before it. */
  short?: number
  past?: number
  /** With no model to score it: it ends a sentence earlier or later than the reference's, as an honest change may. */
  unsure?: 'short' | 'past'
  /** What is wrong with the end tokens that the candidate states, whether or not the reply met one. */
  stated?: string | undefined
  /** The reply's last words. */
  tail: string
}

const ENDS_SENTENCE = /(\p{Sentence_Terminal}[\p{Pe}\p{Pf}"'*]*|\n|```|\p{Extended_Pictographic})\s*$/u
/** Ends that text alone leaves unsure are wrong once this share of the replies, and two of them, lean one way. */
const SYSTEMATIC = 0.25

export function measureEnding(candidate: Answered, reference: Answered): ReplyEnd {
  return { ...endingOf(candidate, reference), stated: candidate.otherEnds }
}

function endingOf(candidate: Answered, reference: Answered): ReplyEnd {
  const { text } = candidate.reply
  const tail = `${text.length > 30 ? '…' : ''}${Array.from(text.slice(-30)).join('')}`
  const wrong = brokenPromise(candidate, reference)
  if (wrong) return { wrong, tail }
  const steps = [candidate.steps ?? [], candidate.ownSteps ?? []].flat()
  if (!steps.some(({ toEnd }) => toEnd !== undefined)) return { ...byText(candidate, reference), tail }
  const worst = (test: (step: Step) => unknown): number =>
    Math.max(
      0,
      largest(steps.filter(test), ({ regret }) => regret),
    )
  return { short: worst(({ ends }) => ends), past: worst(({ ends, toEnd }) => !ends && toEnd === 0), tail }
}

/** What the request or the API rules out. Where the reference does the same, nothing has changed. */
function brokenPromise(candidate: Answered, reference: Answered): string | undefined {
  const { reply, request, written, steps = [] } = candidate
  const [most, theirs] = [request.max_tokens!, reference.reply]
  const stop = [request.stop ?? []].flat().find((one) => reply.text.includes(one) && !theirs.text.includes(one))
  if (stop) return `writes past the stop word "${printable(stop, 20)}"`
  if (candidate.wentOn) return 'writes the token that ends a reply, and goes on'
  // A text can be spelled in a few more tokens than it was written in.
  const count = Math.max(written ?? 0, Math.floor(steps.length / 1.1) - 3)
  if (count > Math.max(most, reference.written ?? 0))
    return `writes ${plural(Math.max(written ?? 0, steps.length), 'token')}, and max_tokens is ${formatCount(most)}`
  if (written === undefined && outgrows(reply, theirs))
    return `writes far past where a max_tokens of ${formatCount(most)} cuts the reference`
  const cutAt = theirs.finish === 'length' ? Math.min(most, reference.written ?? most) : most
  if (reply.finish === 'length' && written !== undefined && written < cutAt)
    return `is cut after ${plural(written, 'token')}, and max_tokens is ${formatCount(most)}`

  if (!reply.finish || !theirs.finish || reply.finish === theirs.finish) return undefined
  const isSame = reply.text === theirs.text && reply.calls.length === theirs.calls.length
  if (!isSame && ['stop', 'length', 'tool_calls'].includes(reply.finish)) return undefined
  return `finishes by ${printable(reply.finish, 20)}, and the reference by ${printable(theirs.finish, 20)}`
}

/** Where nothing counts tokens, length must do. One text has a known number of them, and another may be much denser. */
function outgrows({ text }: Reply, reference: Reply): boolean {
  if (reference.finish !== 'length' || reference.reasoned || reference.calls.length > 0) return false
  return text.length > (text.startsWith(reference.text) ? 1.25 : 4) * reference.text.length + 20
}

function byText({ reply, written, request }: Answered, reference: Answered): Omit<ReplyEnd, 'tail'> {
  const references = [reference.reply, ...(reference.repeats ?? [])]
  if (reply.calls.length > 0 || references.some(({ calls }) => calls.length > 0)) return {}
  const goesOn = (longer: string, shorter: string): boolean =>
    longer.startsWith(shorter) && longer.slice(shorter.length).trim() !== ''
  const isFull = written === request.max_tokens && reply.finish !== 'stop'

  if (!isFull && references.every(({ text }) => goesOn(text, reply.text))) {
    const atBreak = ENDS_SENTENCE.test(reply.text) || reference.reply.text[reply.text.length] === '\n'
    if (reply.text.trim() === '') return { wrong: 'writes nothing' }
    return atBreak && reply.finish !== 'length' ? { unsure: 'short' } : { wrong: 'stops where the reference goes on' }
  }
  const ranOn = references.every(({ text, finish }) => finish !== 'length' && goesOn(reply.text, text))
  return ranOn ? { unsure: 'past' } : {}
}

/** For each reply, why its end is wrong, if it is. */
export function wrongEnds(endings: ReplyEnd[], margin: number): (string | undefined)[] {
  const leaning = (way: ReplyEnd['unsure']): number => endings.filter(({ unsure }) => unsure === way).length
  const odds = (logits: number): string => `${formatCount(Number(formatNumber(Math.exp(Math.min(logits, 20)))))} to 1`
  return endings.map(({ wrong, short = 0, past = 0, unsure, stated }) => {
    if (wrong) return wrong
    if (short > margin) return `stops where the reference would go on, by ${odds(short)}`
    if (past > margin) return `runs past where the reference would end, by ${odds(past)}`
    if (!unsure || leaning(unsure) < Math.max(2, SYSTEMATIC * endings.length)) return stated
    return unsure === 'short' ? 'stops where the reference goes on' : "runs past the reference's end"
  })
}
