// Whether both sides read a conversation alike.
import type { ChatPrompt } from '../../backends/backend.ts'
import { formatCount, plural } from '../../base/text.ts'
import { type ChatRequest, textIn } from '../../kinds/reply/chat.ts'
import { excerptsOf } from '../../kinds/reply/splits.ts'
import { describeOtherTokens } from '../other-tokens.ts'
import type { BySide, Mismatch, Note, Unshown } from '../task.ts'

export interface Shown {
  prompt: ChatPrompt | undefined
  /** The prompt's tokens, as its reply counted them. */
  counted: number | undefined
}

export function* comparePrompts(sides: BySide<Shown>, request: ChatRequest): Generator<Mismatch | Unshown | Note> {
  const { reference, candidate } = sides
  if (reference.prompt) yield* droppedBy(reference.prompt, request)
  const [theirs, ours] = [reference, candidate].map(({ prompt, counted }) => counted ?? prompt?.tokens.length)
  const other = reference.prompt && candidate.prompt && otherPrompt(candidate.prompt, reference.prompt)
  if (other) return yield { mismatch: other }
  // What a server renders on request may not be what it feeds the model.
  if (ours !== undefined && theirs !== undefined && ours !== theirs) {
    const counts = `${plural(ours, 'prompt token')}, and the reference ${formatCount(theirs)}`
    return yield { mismatch: `counts ${counts}, as under another template, or with a message dropped or added` }
  }

  const hidden = (['reference', 'candidate'] as const).filter((side) => !sides[side].prompt)
  if (hidden.length === 0) return
  const who = hidden.length > 1 ? 'neither side can' : `the ${hidden[0]} cannot`
  const isCounted = ours !== undefined && theirs !== undefined
  yield {
    note: `${who} show its prompt, so ${isCounted ? "only the prompts' lengths were" : 'the prompts were not'} compared`,
  }
  if (!isCounted) yield { unshown: true }
}

/** One runtime writes a BOS into the text, and another adds it as a token. So tokens decide, and text shows where. */
function otherPrompt(candidate: ChatPrompt, reference: ChatPrompt): string | undefined {
  const tokens = describeOtherTokens(candidate.tokens, reference.tokens)
  const texts = tokens && excerptsOf(candidate.text, reference.text)
  return texts ? `renders ${texts.candidate}, and the reference ${texts.reference}` : tokens
}

/** A template that drops something on both sides changes nothing, but the gate then says nothing of it either. */
function* droppedBy({ text }: ChatPrompt, { messages, tools = [] }: ChatRequest): Generator<Note> {
  const dropped = messages.filter((one) => one.role !== 'assistant' && !text.includes(textIn(one).trim().slice(0, 40)))
  // A template may write a tool's result as JSON.
  const roles = dropped.filter((one) => /^[\w .,:;!?-]*$/.test(textIn(one).slice(0, 40))).map(({ role }) => role)
  for (const role of new Set(roles)) yield { note: `the reference's chat template leaves out a ${role} message` }
  if (tools.some((tool) => !text.includes(tool.function.name)))
    yield { note: "the reference's chat template leaves out a request's tools" }
}
