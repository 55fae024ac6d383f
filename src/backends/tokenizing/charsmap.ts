import { type Aligned, type Edit, edited } from './aligned.ts'

/** SentencePiece's normaliser: a double-array trie over UTF-8, and then the replacements, each ended by a zero. */
export function charsmapNormalizer(base64: string): (source: Aligned) => Aligned {
  const blob = Buffer.from(base64, 'base64')
  if (blob.length === 0) return (source) => source
  const replacements = blob.subarray(4 + blob.readUInt32LE(0))
  const unitAt = (node: number): number => blob.readUInt32LE(4 + 4 * node)
  const offsetOf = (unit: number): number => (unit >>> 10) << ((unit & 0x200) >>> 6)

  // The Rust library takes the shortest key that begins the text, and drops the rest of the text.
  function lookUp(text: string): string | undefined {
    let node = offsetOf(unitAt(0))
    for (const byte of Buffer.from(text)) {
      node ^= byte
      const unit = unitAt(node)
      if (byte === 0 || (unit & 0x800000ff) !== byte) return undefined
      node ^= offsetOf(unit)
      if (unit & 0x100) {
        const start = unitAt(node) & 0x7fffffff
        return replacements.toString('utf8', start, replacements.indexOf(0, start))
      }
    }
    return undefined
  }

  function* edits(text: string): Generator<Edit> {
    let at = 0
    for (const grapheme of graphemes(text)) {
      const whole = Buffer.byteLength(grapheme) < 6 ? lookUp(grapheme) : undefined
      for (const old of whole === undefined ? grapheme : [grapheme]) {
        yield [at, old, whole ?? lookUp(old) ?? old]
        at += old.length
      }
    }
  }
  return (source) => {
    const all = Array.from(edits(source.text))
    const kept = all.findIndex(([, , now]) => now !== '')
    return edited(kept > 0 ? placedEarly(source, all[kept]![0]) : source, all)
  }
}

// The Rust library loses count of characters that are dropped at the very start, and places all the rest that much earlier.
function placedEarly({ text, starts, ends }: Aligned, dropped: number): Aligned {
  const units = Array.from({ length: dropped }, () => 0)
  let from = 0
  for (const { length } of text.slice(dropped)) {
    for (let unit = 0; unit < length; unit++) units.push(from)
    from += text.codePointAt(from)! > 0xffff ? 2 : 1
  }
  return { text, starts: units.map((unit) => starts[unit]!), ends: units.map((unit) => ends[unit]!) }
}

// A window at a time, since the segmenter of Node 20 copies its whole input at every step.
function* graphemes(text: string): Generator<string> {
  const segmenter = new Intl.Segmenter('en', { granularity: 'grapheme' })
  for (let at = 0, size = 256; at < text.length;) {
    const found = Array.from(segmenter.segment(text.slice(at, at + size)), ({ segment }) => segment)
    // The window may end within the last one, or within a surrogate pair that belongs to the one before.
    const whole = at + size < text.length ? found.slice(0, -2) : found
    size = whole.length > 0 ? 256 : 2 * size
    at += whole.join('').length
    yield* whole
  }
}
