import { DoesNotFitError, isRecord } from '../../base/errors.ts'
import { sum } from '../../base/statistics.ts'
import type { Tensor } from '../../base/tensor.ts'
import { formatCount, plural } from '../../base/text.ts'
import type { Abilities, InputTokens, RankInput, TextRole } from '../backend.ts'
import type { Client } from './client.ts'
import { leastTokens, type Offer } from './offer.ts'
import { type OpenAiCompatibleOptions, refuseInputs } from './options.ts'

const EMBEDDINGS = 'v1/embeddings'
/** The second is Text Embeddings Inference's, which also has another name for the documents. */
const RERANK_ROUTES = [
  { path: 'v1/rerank', member: 'documents' },
  { path: 'rerank', member: 'texts' },
]
type Route = (typeof RERANK_ROUTES)[number]

/** A reply's items, and the tokens that the server says it read. */
interface RetrievalReply {
  items: unknown
  read: number | undefined
}

/** Embeddings and reranking. A request holds the input and `extraBody` alone, so the answer is what any client gets. */
export class Retrieval {
  readonly #client: Client
  readonly #offer: Offer
  readonly #options: OpenAiCompatibleOptions
  readonly #truncate: boolean

  constructor(client: Client, offer: Offer, options: OpenAiCompatibleOptions, truncate: boolean) {
    this.#client = client
    this.#offer = offer
    this.#options = options
    this.#truncate = truncate
  }

  /** It tries one word, and throws the server's refusal of that. */
  async embedding(): Promise<Abilities> {
    const trial = await this.#send(EMBEDDINGS, { input: ['a'] })
    this.#inOrder(EMBEDDINGS, trial, 1, 'text')
    return { embed: (texts, role) => this.#embed(texts, role), ...this.#cutNote('embed', trial) }
  }

  /** Likewise. */
  async ranking(): Promise<Abilities> {
    const refusals: unknown[] = []
    for (const route of RERANK_ROUTES) {
      try {
        const trial = await this.#send(route.path, { query: 'a', [route.member]: ['b'] })
        this.#inOrder(route.path, trial, 1, 'document')
        return { rank: (input) => this.#rank(route, input), ...this.#cutNote('rank', trial) }
      } catch (error) {
        refusals.push(error)
      }
    }
    throw refusals[0]
  }

  /** llama-server tokenises a text to embed as `/tokenize` does, and never cuts one. */
  shownTokens(): Abilities {
    const { whole } = this.#offer
    if (!whole) return {}
    const inputTokens = async (text: unknown, role?: TextRole): Promise<InputTokens> => ({
      sequences: [await whole.tokenize(this.#prompted(text as string, role))],
      cut: false,
      vocabulary: whole.vocabulary,
    })
    return { inputTokens }
  }

  #prompted(text: string, role: TextRole = 'document'): string {
    return (this.#options.prompts?.[role] ?? '') + text
  }

  async #embed(texts: string[], role: TextRole | undefined): Promise<Tensor> {
    const input = texts.map((text) => this.#prompted(text, role))
    const counts = await this.#count(input)
    this.#demandRoom(counts)
    const reply = await this.#send(EMBEDDINGS, { input })
    const rows = this.#inOrder(EMBEDDINGS, reply, texts.length, 'text').map(({ embedding }) => embedding)
    this.#demandWhole(reply, sum(counts))

    const width = Array.isArray(rows[0]) ? rows[0].length : 0
    if (!rows.every((row) => Array.isArray(row) && row.length === width && row.every(isNumberOrNull))) {
      throw this.#client.error(`answered /${EMBEDDINGS} with embeddings that are not lists of numbers of one length`)
    }
    return { data: Float32Array.from((rows as unknown[][]).flat(), asNumber), dims: [texts.length, width] }
  }

  async #rank({ path, member }: Route, { query, documents }: RankInput): Promise<number[]> {
    refuseInputs(this.#options, [member])
    const [asked = 0, ...counts] = await this.#count([query, ...documents])
    this.#demandRoom(counts.map((count) => asked + count))
    const reply = await this.#send(path, { query, [member]: documents })
    const items = this.#inOrder(path, reply, documents.length, 'document')
    // Some servers count the query once, and some beside each document.
    this.#demandWhole(reply, asked + sum(counts))

    return items.map((item, at) => {
      const score = 'relevance_score' in item ? item.relevance_score : item.score
      if (isNumberOrNull(score)) return asNumber(score)
      throw this.#client.error(`answered /${path} with no score for the document at index ${at}`)
    })
  }

  async #send(path: string, input: object): Promise<RetrievalReply> {
    const { model, extraBody } = this.#options
    const reply = await this.#client.jsonOrList(path, { model, ...extraBody, ...input })
    if (Array.isArray(reply)) return { items: reply, read: undefined }
    const usage = isRecord(reply.usage) ? reply.usage : {}
    // A server that does not count writes 0.
    const read = [usage.prompt_tokens, usage.total_tokens].find((count) => typeof count === 'number' && count > 0)
    return { items: reply.results ?? reply.data, read: read as number | undefined }
  }

  /** One item for each input, by its `index`: a reranker sorts by score, and any server may answer out of turn. */
  #inOrder(path: string, { items }: RetrievalReply, length: number, noun: string): Record<string, unknown>[] {
    const listed = Array.isArray(items) ? items.filter(isRecord) : []
    const byIndex = new Map(listed.map((item) => [item.index, item]))
    const ordered = Array.from({ length }, (_, at) => byIndex.get(at))
    const lacking = ordered.indexOf(undefined)
    if (lacking < 0 && listed.length === length) return ordered as Record<string, unknown>[]
    const which = lacking < 0 ? '' : `, and none with the index ${lacking}`
    throw this.#client.error(
      `answered /${path} with ${plural(listed.length, 'result')} for ${plural(length, noun)}${which}`,
    )
  }

  /** Under `truncate` the server's own cut is production's, so nothing is counted. */
  async #count(texts: string[]): Promise<number[]> {
    return this.#truncate ? [] : Promise.all(texts.map((text) => leastTokens(this.#offer, text)))
  }

  #demandRoom(counts: number[]): void {
    const { contextSize = Infinity } = this.#offer
    const count = counts.find((one) => one > contextSize)
    if (count === undefined) return
    throw new DoesNotFitError(`the input has ${formatCount(count)} or more tokens, and ${formatCount(contextSize)} fit`)
  }

  #demandWhole({ read }: RetrievalReply, least: number): void {
    if (read === undefined || read >= least) return
    const fault = `cut the input: it read ${formatCount(read)} of ${formatCount(least)} or more tokens`
    throw new DoesNotFitError(this.#client.error(`${fault}. If production does too, give truncate: true.`).message)
  }

  #cutNote(ability: 'embed' | 'rank', { read }: RetrievalReply): Abilities {
    if (this.#offer.whole || (read !== undefined && !this.#truncate)) return {}
    const note = this.#truncate
      ? 'any cut was left to the server, and its cuts are not counted'
      : 'the server does not say how many tokens it read, so a text that it cut would not show'
    return { abilityNotes: { [ability]: note } }
  }
}

// JSON has no NaN: a server writes `null`, which arithmetic would take for 0.
const isNumberOrNull = (value: unknown): boolean => typeof value === 'number' || value === null
const asNumber = (value: unknown): number => (value as number | null) ?? NaN
