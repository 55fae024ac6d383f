import { has } from '../../backends/abilities.ts'
import { isDoesNotFit } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import { failed, notRun, type Outcome } from '../engine/result.ts'
import { describeMisses } from './cache-hits.ts'
import { continuations } from './free-form.ts'
import { judgeReplies, NO_HITS_REPORTED } from './judge-replies.ts'
import { measureReplies, writtenIn } from './measure-replies.ts'
import type { ReplyFigures, ScenarioRun } from './scenario-run.ts'
import { changeMiddle } from './second-document.ts'
import { askFreely, converse, type WarmSeries } from './warm-replies.ts'

const NO_CHAT = 'the backend has no chat, so only the first token of each answer came from its cache'
const RECORD_AGAIN = 'If an earlier release made its recording, delete that and record again'

/** `key` names the replies among the scenario's figures. */
async function holdToCold(run: ScenarioRun, key: string, seriesOn: (state: unknown) => WarmSeries): Promise<Outcome> {
  const leftOut = (reason: string, where = ''): Outcome => {
    run.gate.notes.add(`${where}no warm reply was held to a cold one: ${reason}`)
    return notRun(reason)
  }
  const here = `in the scenario "${printable(run.scenario.name, 200)}", `
  const model = await run.open()
  if (!has(model, 'chat')) return leftOut(model.replayed ? `${NO_CHAT}. ${RECORD_AGAIN}` : NO_CHAT)
  const { state, images } = await run.document()
  if (images) return leftOut('the gate sends no image to chat', here)

  let replies: ReplyFigures[]
  let misses: string | undefined
  try {
    const series = seriesOn(state)
    const warm = await series('')
    misses = describeMisses(warm)
    replies = await measureReplies(run, warm, series)
  } catch (error) {
    if (isDoesNotFit(error)) return leftOut(`a request does not fit: ${printable(error.message, 200)}`, here)
    throw error
  }
  run.replies.set(key, replies)
  const outcome = judgeReplies(replies, run.gate.limits)
  if (outcome.status === 'failed') return outcome
  if (misses) return failed(misses)
  if (outcome.status === 'not-run') return leftOut(outcome.message, outcome.message === NO_HITS_REPORTED ? '' : here)
  if (replies.some(({ split_rate }) => split_rate !== null))
    run.gate.notes.add('warm replies were compared as text, which shows less than scoring them would')
  return outcome
}

export async function checkDecode(run: ScenarioRun): Promise<Outcome> {
  const { texts } = run.scenario
  const decode = (members?: object): Promise<Outcome> =>
    holdToCold(run, 'decode', (state) => askFreely(run, state, texts ?? continuations(state), members))
  const outcome = await decode()
  const thinks = run.replies.get('decode')?.some(({ flaw }) => flaw?.startsWith('the cold reply holds only reasoning'))
  if (texts || !thinks) return outcome
  // Those with options are asked in the same way. It is not sent at once, since a strict server refuses the member.
  run.gate.notes.add("the model thinks first, so the gate's own questions were asked with enable_thinking: false")
  return decode({ chat_template_kwargs: { enable_thinking: false } })
}

export function checkConversation(run: ScenarioRun): Promise<Outcome> {
  return holdToCold(run, 'conversation', (state) => converse(run, state, run.scenario.conversation!))
}

/** For a scenario that has no question with options. */
export async function checkSecondReplies(run: ScenarioRun): Promise<Outcome> {
  const { state, texts, conversation, secondDocument } = run.scenario
  const advice = 'Give the scenario a secondDocument that has other answers.'
  const second = secondDocument ? secondDocument.state : changeMiddle(state)
  if (second === undefined) return notRun(`the document has no middle to change. ${advice}`)

  const asked = texts ?? { 'turn 1': conversation![0]! }
  let firsts: string[] | undefined
  const outcome = await holdToCold(run, 'second-document', () => async (lead) => {
    const replies = await askFreely(run, state, asked)(lead)
    firsts ??= replies.map(({ reply }) => writtenIn(reply))
    return askFreely(run, second, asked)(lead)
  })
  if (outcome.status !== 'passed') return outcome
  const moved = run.replies.get('second-document')!.some(({ cold }, at) => cold !== firsts![at])
  return moved ? outcome : notRun(`the two documents get the same replies, so a stale cache would not show. ${advice}`)
}
