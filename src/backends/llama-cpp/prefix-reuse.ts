import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Token } from 'node-llama-cpp'
import { GateInputError } from '../../base/errors.ts'
import { sum } from '../../base/statistics.ts'
import type { AnswerReply, AnswerRequest } from '../answers.ts'
import type { Abilities } from '../backend.ts'
import { answerByReplies, type Weighed, type Weighing } from '../heads/language-model.ts'
import { questionPrompt } from '../heads/prompts.ts'
import { type Engine, type Sequence, tokensEvaluated } from './engine.ts'
import { DEFAULT_BRANCHES } from './options.ts'
import { sameTokens } from './text.ts'

export interface Answerer {
  answer: (request: AnswerRequest) => Promise<AnswerReply>
  splitPrompt?: Abilities['splitPrompt']
}

interface Branch {
  /** What follows the prefix, or the whole prompt in sequential mode. */
  tokens: Token[]
  options: Token[][]
}

/** Answers questions with this package's prompts, and shares the document by copying, erasing or a state file. */
export function prefixAnswers(engine: Engine): Answerer {
  const { encoder } = engine
  return {
    answer: answerByReplies((asked, { mode }) => {
      const branches = asked.map((prompt): Branch => {
        const tokens = mode === 'shared' ? encoder.suffix(prompt) : encoder.whole(prompt.prefix + prompt.suffix)
        return { tokens, options: encoder.replyTokens(prompt) }
      })
      return (mode === 'shared' ? answerShared : answerSequentially)(engine, encoder.prefix(asked[0]!.prefix), branches)
    }),
    splitPrompt(state, question) {
      const prompt = questionPrompt(state, question)
      return {
        prefix: encoder.prefix(prompt.prefix),
        suffix: encoder.suffix(prompt),
        whole: encoder.whole(prompt.prefix + prompt.suffix),
      }
    },
  }
}

const longest = (branches: Branch[]): number => Math.max(...branches.map(({ tokens }) => tokens.length))

async function ask(engine: Engine, sequence: Sequence, branch: Branch): Promise<Weighed> {
  const { probabilities, mass } = await engine.scoreOptions(sequence, branch.tokens, branch.options)
  return { weights: probabilities, mass }
}

async function answerSequentially(engine: Engine, document: Token[], branches: Branch[]): Promise<Weighing> {
  const replies: Weighed[] = []
  let evaluatedTokens = 0
  for (const branch of branches) {
    const sequence = await engine.fresh(longest(branches))
    const before = tokensEvaluated(sequence)
    replies.push(await ask(engine, sequence, branch))
    evaluatedTokens += tokensEvaluated(sequence) - before
  }
  return { replies, documentTokens: document.length, evaluatedTokens }
}

async function answerShared(engine: Engine, document: Token[], branches: Branch[]): Promise<Weighing> {
  const { reuse, branchBatchSize = DEFAULT_BRANCHES } = engine.settings
  const width = reuse === 'erase' ? 1 : branchBatchSize
  const sequences = await engine.sequences('shared', width, document.length + longest(branches))
  const before = sum(sequences.map(tokensEvaluated))

  const replies: Weighed[] = []
  let branchBatches = 0
  const file = new StateFile()
  try {
    for (let start = 0; start < branches.length; start += width) {
      const group = branches.slice(start, start + width)
      const used = sequences.slice(0, group.length)
      await spreadDocument(engine, document, used, file)

      // Branches were in one batch if the same ones had begun when each of them ended.
      const idle = used.map(tokensEvaluated)
      const begun = new Set<number>()
      const asked = group.map(async (branch, at) => {
        const answer = await ask(engine, used[at]!, branch)
        begun.add(used.filter((sequence, one) => tokensEvaluated(sequence) > idle[one]!).length)
        return answer
      })
      replies.push(...(await Promise.all(asked)))
      branchBatches += begun.size
    }
  } finally {
    await file.remove()
  }
  return {
    replies,
    documentTokens: document.length,
    evaluatedTokens: sum(sequences.map(tokensEvaluated)) - before,
    ...(width > 1 && { branchBatches }),
  }
}

/** Leaves exactly the document in each sequence. As in a server, it stays there for the next request. */
async function spreadDocument(
  engine: Engine,
  document: Token[],
  sequences: Sequence[],
  file: StateFile,
): Promise<void> {
  const hasDocument = (sequence: Sequence): boolean =>
    sameTokens(sequence.contextTokens.slice(0, document.length), document)
  const rewind = (sequence: Sequence): Promise<void> =>
    sequence.eraseContextTokenRanges([{ start: document.length, end: sequence.nextTokenIndex }])

  const first = sequences[0]!
  if (!hasDocument(first)) {
    await first.clearHistory()
    await engine.prefill(first, document)
    // A recurrent or sliding-window model can only go back to a checkpoint.
    await first.takeCheckpoint()
  }
  await rewind(first)

  for (const sequence of sequences) {
    if (engine.settings.reuse === 'state-file') await file.load(first, sequence)
    else if (hasDocument(sequence)) await rewind(sequence)
    else await copyInMemory(first, sequence)
  }
}

// This is what `createDecisionContext()` calls. It is not public, so a later release may lack it.
async function copyInMemory(from: Sequence, to: Sequence): Promise<void> {
  const target = to as { _copyStateFromOtherSequence?(other: Sequence, length: number): Promise<boolean> }
  if (await target._copyStateFromOtherSequence?.(from, from.nextTokenIndex)) return
  throw new GateInputError(
    "llamaCpp: node-llama-cpp did not copy the document's cache in memory. Give reuse: 'state-file' or 'erase'.",
  )
}

/** One request's document on disk. It is saved when first needed. */
export class StateFile {
  #folder: string | undefined

  async save(from: Sequence): Promise<string> {
    const saved = this.#folder !== undefined
    this.#folder ??= await mkdtemp(join(tmpdir(), 'model-gates-state-'))
    const path = join(this.#folder, 'document')
    if (!saved) await from.saveStateToFile(path)
    return path
  }

  async load(from: Sequence, to: Sequence): Promise<void> {
    const path = await this.save(from)
    await to.clearHistory()
    await to.loadStateFromFile(path, { acceptRisk: true })
  }

  async remove(): Promise<void> {
    if (this.#folder !== undefined) await rm(this.#folder, { recursive: true, force: true })
  }
}
