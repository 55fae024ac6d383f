// A plane is a run of byte symbols with statistics of its own. A layout names its planes once, by calling `plane`, and
// the pass decides whether they are written, read or only measured.
import { PACKED, QUEUE, QUEUE_ENTRY, STATES, WORDS_END } from './memory'
import { decodeSymbols, encodeSymbols, LANES, LOWEST_STATE } from './rans'
import { fitsSixBits, packSixBits, sixBitLength, unpackSixBits } from './six-bits'
import {
  buildDecoderTable,
  buildEncoderTable,
  countedBits,
  countSymbols,
  foldToNibbles,
  largestCount,
  readWeights,
  writeWeights,
} from './table'

export const ENCODE = 0
export const DECODE = 1
export const MEASURE = 2

const STORED = 0
const SIX_BITS = 1
const CONSTANT = 2
const CODED = 3
const CODED_NIBBLES = 4

const STATE_BYTES = 4 * LANES
const SAMPLE_RUNS = 128
const SAMPLE_RUN = 32

export let pass = ENCODE
export let measuredBits: f64 = 0

/** In the planes' descriptions, and in the rANS words that follow them. */
let cursor: usize = 0
let descriptionsEnd: usize = 0
let words: usize = 0
let wordsEnd: usize = 0
let queueEnd: usize = 0

export function start(kind: i32, packedLength: i32): void {
  pass = kind
  cursor = PACKED + 4
  queueEnd = QUEUE
  measuredBits = 0
  for (let lane = 0; lane < LANES; lane++) store<i32>(STATES + lane * 4, LOWEST_STATE)
  if (pass !== DECODE) return

  if (packedLength < 4 || load<u32>(PACKED) > ((packedLength - 4) as u32)) unreachable()
  words = descriptionsEnd = cursor + load<u32>(PACKED)
  wordsEnd = PACKED + packedLength
  if (words === wordsEnd) return
  memory.copy(STATES, words, STATE_BYTES)
  words += STATE_BYTES
}

/** `nibbles` says that each symbol is two codes of four bits, with the same statistics. */
export function plane(symbols: usize, length: i32, nibbles: bool = false): void {
  if (pass === ENCODE) write(symbols, length, nibbles)
  else if (pass === DECODE) read(symbols, length)
  else measuredBits += countedBits(countCodes(symbols, length, nibbles))
}

function countCodes(symbols: usize, length: i32, nibbles: bool): i32 {
  countSymbols(symbols, length, length, length)
  if (nibbles) foldToNibbles()
  return nibbles ? 2 * length : length
}

/** Gives the packed length. rANS decodes in the opposite order to its encoding, so the coded planes waited until now. */
export function finishEncoding(): i32 {
  store<u32>(PACKED, cursor - PACKED - 4)
  if (queueEnd === QUEUE) return (cursor - PACKED) as i32
  let first = WORDS_END
  for (let entry = queueEnd - QUEUE_ENTRY; entry >= QUEUE; entry -= QUEUE_ENTRY) {
    first = encodeSymbols(load<usize>(entry), load<i32>(entry, 4), entry + 8, first)
  }
  memory.copy(cursor, STATES, STATE_BYTES)
  memory.copy(cursor + STATE_BYTES, first, WORDS_END - first)
  return (cursor + STATE_BYTES + WORDS_END - first - PACKED) as i32
}

/** Traps unless every byte was used and every state is back where the encoder began. */
export function finishDecoding(): void {
  if (cursor !== descriptionsEnd || words !== wordsEnd) unreachable()
  for (let lane = 0; lane < LANES; lane++) if (load<i32>(STATES + lane * 4) !== LOWEST_STATE) unreachable()
}

function write(symbols: usize, length: i32, nibbles: bool): void {
  const narrow = fitsSixBits(symbols, length)
  const plainBytes = narrow ? sixBitLength(length) : length
  if (!looksRandom(symbols, length, narrow ? 6 : 8) && writeModelled(symbols, length, nibbles, plainBytes)) return
  store<u8>(cursor++, narrow ? SIX_BITS : STORED)
  if (narrow) packSixBits(symbols, length, cursor)
  else memory.copy(cursor, symbols, length)
  cursor += plainBytes
}

// Most of a float's bytes are noise, and a sample shows that at a fraction of the cost of counting them all.
function looksRandom(symbols: usize, length: i32, width: i32): bool {
  const sample = SAMPLE_RUNS * SAMPLE_RUN
  if (length < 8 * sample) return false
  countSymbols(symbols, length, SAMPLE_RUN, (length + SAMPLE_RUNS - 1) / SAMPLE_RUNS)
  // A sample of pure noise falls short of its width by 0.72 bits for each symbol of the alphabet.
  return countedBits(sample) + 0.72 * ((1 << width) as f64) > ((width as f64) - 0.03) * (sample as f64)
}

/** False, with nothing written, when the plain bytes are as short. */
function writeModelled(symbols: usize, length: i32, nibbles: bool, plainBytes: i32): bool {
  const codes = countCodes(symbols, length, nibbles)
  if (largestCount() === codes) {
    store<u16>(cursor, CONSTANT | ((load<u8>(symbols) as i32) << 8))
    cursor += 2
    return true
  }

  const weightsEnd = writeWeights(cursor + 1)
  const tail = length & 3
  const overhead = ((weightsEnd - cursor) as i32) + tail
  if (((countedBits(codes) / 8) as i32) + overhead + (length >> 9) >= plainBytes) return false

  store<u8>(cursor, nibbles ? CODED_NIBBLES : CODED)
  readWeights(cursor + 1, nibbles)
  store<usize>(queueEnd, symbols)
  store<i32>(queueEnd, length - tail, 4)
  buildEncoderTable(queueEnd + 8)
  queueEnd += QUEUE_ENTRY
  memory.copy(weightsEnd, symbols + length - tail, tail)
  cursor = weightsEnd + tail
  return true
}

function read(symbols: usize, length: i32): void {
  const kind = load<u8>(cursor++) as i32
  if (kind === STORED) {
    memory.copy(symbols, cursor, length)
    cursor += length
  } else if (kind === SIX_BITS) {
    unpackSixBits(symbols, length, cursor)
    cursor += sixBitLength(length)
  } else if (kind === CONSTANT) {
    memory.fill(symbols, load<u8>(cursor++), length)
  } else {
    if (kind > CODED_NIBBLES) unreachable()
    cursor = readWeights(cursor, kind === CODED_NIBBLES)
    buildDecoderTable()
    const tail = length & 3
    words = decodeSymbols(symbols, length - tail, words)
    memory.copy(symbols + length - tail, cursor, tail)
    cursor += tail
  }
  if (cursor > descriptionsEnd || words > wordsEnd) unreachable()
}
