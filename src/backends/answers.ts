/** A PNG or JPEG: a data URL, a file's path, or its bytes. */
export type Image = string | Uint8Array

/** One of a score's ordered levels. */
export type Level = string | readonly string[] | { description: string }

export type Question =
  | { type: 'noul'; instructions: string }
  | { type: 'choice'; instructions: string; criteria: Readonly<Record<string, string | null>> }
  | { type: 'score'; instructions: string; criteria: readonly Level[] }

interface AnswerBase {
  /** Keyed by `yes` and `no`, by a choice's keys, or by a score's zero-based levels. */
  probabilities: Record<string, number>
  /** How much of the whole vocabulary's probability the options held. A low figure means the model answered something else. */
  option_mass?: number
}

export type Answer =
  | (AnswerBase & { type: 'noul'; noul: number })
  | (AnswerBase & { type: 'choice'; choice: string; confidence: number })
  | (AnswerBase & { type: 'score'; score: number; legend: Record<string, string> })

export interface AnswerRequest {
  state: unknown
  images?: Image[]
  questions: Record<string, Question>
  /** `shared` evaluates the document once for all questions; `sequential` starts afresh for each. */
  mode: 'shared' | 'sequential'
}

export interface AnswerReply {
  answers: Record<string, Answer>
  documentTokens: number
  /** The tokens that the runtime really evaluated for this request. */
  evaluatedTokens: number
  /** In how many batches the questions were evaluated. Leave it out when the backend does not batch. */
  branchBatches?: number
}
