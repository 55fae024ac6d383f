import { type RecallDocument, textOf } from './system.ts'

const MARGIN_TOKENS = 128
const SENTENCE_END = /[\n。！？]|[.!?](?=\s)/g

/**
 * The text by which each chunk is found, in order. A sentence that a boundary cuts counts for both of its chunks, so
 * that a fact with its subject in one chunk and its value in the next brings both. The chunks do not overlap.
 */
export async function* chunkTexts(
  document: RecallDocument,
  chunkTokens: number,
  pause: () => Promise<void>,
): AsyncGenerator<string> {
  const { tokens } = document
  const margin = Math.min(MARGIN_TOKENS, chunkTokens)
  let cutAtStart = ''
  for (let start = 0; start < tokens.length; start += chunkTokens) {
    const end = start + chunkTokens
    const cutAtEnd = end < tokens.length ? await sentenceAcross(document, end, margin) : ''
    yield `${cutAtStart}\n${await textOf(document, tokens.slice(start, end))}\n${cutAtEnd}`
    cutAtStart = cutAtEnd
    await pause()
  }
}

async function sentenceAcross(document: RecallDocument, boundary: number, margin: number): Promise<string> {
  const text = await textOf(document, document.tokens.slice(boundary - margin, boundary + margin))
  const cut = (await textOf(document, document.tokens.slice(boundary - margin, boundary))).length
  let start = 0
  for (const { index } of text.matchAll(SENTENCE_END)) {
    if (index >= cut) return text.slice(start, index + 1)
    start = index + 1
  }
  return text.slice(start)
}

/** The chosen chunks, in the document's order. The last chunk is short, and is made up from the text before it. */
export async function joinChunks(
  document: RecallDocument,
  chunkTokens: number,
  chunks: readonly number[],
): Promise<{ context: string; tokens: number }> {
  let tokens: number[] = []
  let free = document.tokens.length
  for (const chunk of chunks.toSorted((a, b) => b - a)) {
    const end = Math.min(free, (chunk + 1) * chunkTokens)
    free = Math.max(0, end - chunkTokens)
    tokens = document.tokens.slice(free, end).concat(tokens)
  }
  return { context: await textOf(document, tokens), tokens: tokens.length }
}

/** The `count` keys with the highest scores. A tie goes to the later one. */
export function best(scores: Iterable<[number, number]>, count: number): number[] {
  const ranked = [...scores].sort(([a, scoreA], [b, scoreB]) => scoreB - scoreA || b - a)
  return ranked.slice(0, count).map(([key]) => key)
}
