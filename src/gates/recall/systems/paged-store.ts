import { seededRandom } from '../../../base/random.ts'
import { best } from './chunks.ts'
import { dot } from './encoder.ts'
import { rarity } from './terms.ts'

const PAGE_RECORDS = 32
const PAGES_READ = 4
const HASH_TABLES = 8
const HASH_BITS = 8
// These two bound a read, whatever the size of the store.
const PAGES_PER_BUCKET = 8
const RECORDS_PER_RARE_TERM = 16

export interface Read {
  /** How many pages the hash and the rare terms put forward. */
  candidates: number
  pages: number[]
  records: number[]
}

/** Records in pages, each page with a running centroid. A read looks at a bounded number of both. */
export class PagedStore {
  readonly #keys: Float32Array[] = []
  readonly #centroids: Float32Array[] = []
  /** The newest pages that hold a record with this hash. */
  readonly #buckets = new Map<number, number[]>()
  /** The records that hold a term, or `null` once it has become common. */
  readonly #rareTerms = new Map<string, number[] | null>()
  #planes: Float32Array[] | undefined

  get size(): number {
    return this.#keys.length
  }

  write(key: Float32Array, terms: Iterable<string>): void {
    const record = this.#keys.push(key) - 1
    const page = pageOf(record)
    const centroid = (this.#centroids[page] ??= new Float32Array(key.length))
    const filled = (record % PAGE_RECORDS) + 1
    for (let at = 0; at < key.length; at++) centroid[at]! += (key[at]! - centroid[at]!) / filled

    for (const hash of this.#hashes(key)) {
      const pages = this.#buckets.get(hash) ?? []
      if (pages.at(-1) !== page) this.#buckets.set(hash, [...pages, page].slice(-PAGES_PER_BUCKET))
    }
    for (const term of terms) {
      const records = this.#rareTerms.get(term)
      if (records === undefined) this.#rareTerms.set(term, [record])
      else if (records && records.push(record) > RECORDS_PER_RARE_TERM) this.#rareTerms.set(term, null)
    }
  }

  /** Pages and then records are ranked by their cosine with the key, and by the rare terms that they share with it. */
  read(key: Float32Array, terms: Iterable<string>, count: number): Read {
    const byRecord = new Map<number, number>()
    const byPage = new Map(this.#hashes(key).flatMap((hash) => this.#buckets.get(hash)?.map((page) => [page, 0]) ?? []))
    for (const term of terms) {
      const records = this.#rareTerms.get(term) ?? []
      for (const record of records) {
        const evidence = (byRecord.get(record) ?? 0) + rarity(records.length, this.size)
        byRecord.set(record, evidence)
        byPage.set(pageOf(record), Math.max(evidence, byPage.get(pageOf(record)) ?? 0))
      }
    }
    const candidates = byPage.size
    // With too few candidates, the newest pages make up the read.
    for (let page = this.#centroids.length - 1; page >= 0 && byPage.size < PAGES_READ; page--) {
      if (!byPage.has(page)) byPage.set(page, 0)
    }

    const scorePage = ([page, evidence]: [number, number]): [number, number] => {
      const centroid = this.#centroids[page]!
      return [page, evidence + dot(key, centroid) / (Math.sqrt(dot(centroid, centroid)) || 1)]
    }
    const pages = best(Array.from(byPage, scorePage), PAGES_READ)
    const scores = new Map<number, number>()
    for (const page of pages) {
      for (let record = page * PAGE_RECORDS; record < this.size && pageOf(record) === page; record++) {
        scores.set(record, (byRecord.get(record) ?? 0) + dot(key, this.#keys[record]!))
      }
    }
    return { candidates, pages, records: best(scores, count) }
  }

  // Each bit says on which side of a random plane the key lies, so keys at a small angle tend to share a hash.
  #hashes(key: Float32Array): number[] {
    const planes = (this.#planes ??= randomPlanes(key.length))
    return Array.from({ length: HASH_TABLES }, (_, table) => {
      let hash = table
      for (let bit = 0; bit < HASH_BITS; bit++) hash = 2 * hash + Number(dot(key, planes[table * HASH_BITS + bit]!) > 0)
      return hash
    })
  }
}

function pageOf(record: number): number {
  return Math.floor(record / PAGE_RECORDS)
}

function randomPlanes(width: number): Float32Array[] {
  const random = seededRandom('planes')
  return Array.from({ length: HASH_TABLES * HASH_BITS }, () => new Float32Array(width).map(() => random.next() - 0.5))
}
