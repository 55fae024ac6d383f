import { availableParallelism } from 'node:os'
import { sum } from '../../base/statistics.ts'
import { printable } from '../../base/text.ts'
import { builtInOf } from '../../codecs/registry.ts'
import { roundTrips, type Trip } from '../../codecs/round-trip/run.ts'
import { TripTotals } from '../../codecs/round-trip/totals.ts'
import type { Session } from '../engine/session.ts'
import type { NamedCodec } from './codecs.ts'
import { edgeInputs } from './edge-inputs.ts'
import type { CompressionOptions } from './options.ts'
import { type Piece, piecesOf, readPiece, type Region } from './pieces.ts'
import { runOnThreads } from './threads.ts'

const MIB = 1 << 20
const DEFAULT_FRAME_BYTES = 16 * MIB
/** `planes` codes each 512 KiB on its own, so a larger frame would gain it nothing and cost memory on every core. */
const PLANES_FRAME_BYTES = 2 * MIB

export interface Measurement {
  frames: TripTotals
  edges: TripTotals
  /** Bytes by type. */
  payloads: Map<string, number>
  zerosShrank: boolean
}

/** The chosen bytes, and what can be measured on them. */
export class Workload {
  readonly regions: readonly Region[]
  readonly inputBytes: number
  /** The largest first. */
  readonly bytesByType: Map<string, number>

  readonly #options: CompressionOptions
  readonly #session: Session

  constructor(regions: readonly Region[], options: CompressionOptions, session: Session) {
    const bytes = new Map<string, number>()
    for (const { type, byteLength } of regions) addTo(bytes, type, byteLength)
    this.regions = regions
    this.inputBytes = sum(bytes.values())
    this.bytesByType = new Map([...bytes].sort(([, one], [, other]) => other - one))
    this.#options = options
    this.#session = session
  }

  /** The entropy of each type, in bytes. */
  async entropy(): Promise<Map<string, number>> {
    const entropy = new Map<string, number>()
    const progress = this.#progress('entropy bound')
    // Pieces end in any order, and whole bytes add up the same in all of them.
    await runOnThreads('entropy', piecesOf(this.regions, PLANES_FRAME_BYTES), this.#threads(true), (bytes, piece) => {
      addTo(entropy, piece.type, Math.floor(bytes))
      progress(piece)
    })
    return entropy
  }

  async measure({ name, create }: NamedCodec): Promise<Measurement> {
    const edges = new TripTotals()
    const edgeTrips = await roundTrips(
      edgeInputs([...this.bytesByType.keys()], this.#options.seed ?? 0),
      create(),
      create,
    )
    for (const trip of edgeTrips) edges.add(trip)

    const frames = new TripTotals()
    const payloads = new Map<string, number>()
    const progress = this.#progress(name)
    const record = (trip: Trip, piece: Piece): void => {
      frames.add(trip)
      addTo(payloads, piece.type, trip.frameBytes)
      progress(piece)
    }

    // A new instance, so that a codec that learns as it goes has not learnt from the edge inputs.
    const encoder = create()
    const builtIn = builtInOf(encoder)
    const isPlanes = builtIn?.name === 'planes'
    const pieces = piecesOf(
      this.regions,
      this.#options.maxFrameBytes ?? (isPlanes ? PLANES_FRAME_BYTES : DEFAULT_FRAME_BYTES),
    )
    if (builtIn) await runOnThreads(builtIn, pieces, this.#threads(isPlanes), record)
    else {
      for (const piece of pieces) {
        await this.#session.pause()
        record((await roundTrips([await readPiece(piece)], encoder, create))[0]!, piece)
      }
    }
    return { frames, edges, payloads, zerosShrank: edgeTrips[0]!.frameBytes < edgeTrips[0]!.inputBytes }
  }

  // A thread takes longer to start than a small input takes to code.
  #threads(fast: boolean): { threads: number; signal: AbortSignal } {
    const useful = Math.ceil(this.inputBytes / (fast ? 16 * MIB : MIB / 2))
    return { threads: this.#options.threads ?? Math.min(availableParallelism(), useful), signal: this.#session.signal }
  }

  #progress(label: string): (piece: Piece) => void {
    let done = 0
    return ({ byteLength }) => {
      done += byteLength
      this.#session.progress(
        `${printable(label)}: ${Math.floor(done / MIB)} of ${Math.ceil(this.inputBytes / MIB)} MiB`,
      )
    }
  }
}

function addTo(totals: Map<string, number>, key: string, amount: number): void {
  totals.set(key, (totals.get(key) ?? 0) + amount)
}
