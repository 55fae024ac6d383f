import type { ChatRequest } from '../reply/chat.ts'
import type { Reply } from '../reply/read.ts'
import type { TopRow } from '../top-tokens/row.ts'

export const CHAT_METHODS = ['forced', 'audit', 'replies'] as const

export type ChatMethod = (typeof CHAT_METHODS)[number]

/** One token of the candidate's reply, or its end. Each figure is a distance below the scoring model's best logit. */
export interface Step {
  regret: number
  runnerUp: number
  /** Of the likeliest token that ends a reply. Absent when no such token is known. */
  toEnd?: number | undefined
  /** The reply ended here. */
  ends?: true
}

/** One side's answer to a conversation, with all that the models said of it. */
export interface Answered {
  method: ChatMethod
  request: ChatRequest
  reply: Reply
  /** How many tokens it wrote, where it says so. */
  written?: number | undefined
  /** How its tool calls or JSON break the request's schemas. It follows "the candidate". */
  invalid?: string | undefined
  /** With `forced`: its rows along the reference's reply. */
  rows?: TopRow[] | undefined
  /** Of the reference, with `replies`: what it said when it was asked again. */
  repeats?: Reply[] | undefined
  /** Of the candidate: its reply, scored by the reference. Stored answers reach only to where the two replies part. */
  steps?: Step[] | undefined
  /** Beside stored answers: all of its reply, scored by itself. */
  ownSteps?: Step[] | undefined
  /** How the end tokens that it states differ from the reference's. It follows "the candidate". */
  otherEnds?: string | undefined
  /** It wrote a token that ends the reference's replies, and went on. */
  wentOn?: boolean | undefined
}
