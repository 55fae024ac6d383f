import { seededRandom } from '../../dist/base/random.js'

export interface Job {
  name: string
  usual: number
  unit: string
  /** The growth allowed where the job itself is more than linear. */
  most?: number
  /** Makes an input of this size, and gives the work to time. That throws unless it did the whole job. */
  prepare(size: number): Work | Promise<Work>
}

export type Work = () => unknown

export const job = (name: string, usual: number, unit: string, prepare: Job['prepare']): Job => ({
  name,
  usual,
  unit,
  prepare,
})

export const random = seededRandom('growth')

export const times = <T>(length: number, make: (at: number) => T): T[] => Array.from({ length }, (_, at) => make(at))

export const values = (length: number): Float32Array => new Float32Array(length).map(() => 2 * random.next() - 1)

export const words = (count: number): string[] => times(count, () => `w${random.below(5000)}`)
