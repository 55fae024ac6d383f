// A decoder of version-1 frames that follows docs/reference/planes.md, one symbol at a time. It trusts its input.
const BLOCK_BYTES = [1, 4, 2, 2, 18, 22, 34, 144, 176, 210]

/** Gives the bytes, the kinds of plane that it met, and the most planes that a chunk's codes were cut into. */
export function referenceDecode(input) {
  const frame = Buffer.from(input)
  const layout = frame[5]
  const size = BLOCK_BYTES[layout]
  const seen = { kinds: new Set(), codePlanes: 0 }
  const parts = []
  let at = 12
  for (let left = Math.floor(frame.readUIntLE(6, 6) / size); left > 0;) {
    const blocks = Math.min(left, Math.floor(524_288 / size))
    const chunk = frame.subarray(at + 4, (at += 4 + frame.readUInt32LE(at)))
    parts.push(
      chunk.length === blocks * size ? chunk : Buffer.from(decodeChunk(layout, blocks, planeReader(chunk, seen))),
    )
    left -= blocks
  }
  return { bytes: Buffer.concat([...parts, frame.subarray(at, -8)]), ...seen }
}

const list = (length, item) => Array.from({ length }, (_, index) => item(index))
const total = (values) => values.reduce((sum, value) => sum + value, 0)

function planeReader(chunk, seen) {
  let at = 4
  let word = 4 + chunk.readUInt32LE(0)
  const states = word < chunk.length ? list(32, (lane) => chunk.readUInt32LE(word + 4 * lane)) : []
  word += 128
  const take = (count) => [...chunk.subarray(at, (at += count))]

  function plane(n) {
    const kind = chunk[at++]
    seen.kinds.add(kind)
    if (kind === 0) return take(n)
    if (kind === 2) return Array(n).fill(chunk[at++])
    if (kind === 1) {
      const runs = list(n >> 6, () => {
        const run = take(48)
        return [
          ...run.map((byte) => byte & 63),
          ...list(16, (j) => (run[j] >> 6) | ((run[16 + j] >> 6) << 2) | ((run[32 + j] >> 6) << 4)),
        ]
      })
      return [...runs.flat(), ...take(n % 64)]
    }

    let shares = []
    while (shares.length < 256) shares.push(...(chunk[at++] ? [chunk[at - 1] ** 2] : Array(chunk[at++] + 1).fill(0)))
    if (kind === 4) shares = list(256, (symbol) => Math.floor((shares[symbol & 15] * shares[symbol >> 4] + 255) / 256))
    const slots = slotsOf(shares)
    const coded = list(n - (n % 4), (index) => {
      const x = states[index % 32]
      const { symbol, frequency, start } = slots[x % 4096]
      const next = frequency * (x >> 12) + (x % 4096) - start
      states[index % 32] = next < 2 ** 15 ? (next << 16) | chunk.readUInt16LE((word += 2) - 2) : next
      return symbol
    })
    return [...coded, ...take(n % 4)]
  }

  function grouped(contexts, size, fewest, isCodes = false) {
    const order = [...contexts.keys()].sort((one, other) => contexts[one] - contexts[other])
    const planes = []
    let first = 0
    for (let end = 1; end <= order.length; end++) {
      const cut =
        contexts[order[end]] !== contexts[order[end - 1]] && Math.min(end - first, order.length - end) * size >= fewest
      if (cut || end === order.length) planes.push(plane((end - first) * size))
      if (cut) first = end
    }
    if (isCodes) seen.codePlanes = Math.max(seen.codePlanes, planes.length)
    const sorted = planes.flat()
    const groups = []
    for (const [place, group] of order.entries()) groups[group] = sorted.slice(place * size, (place + 1) * size)
    return groups
  }

  /** Each group's codes, in element order. */
  function codes(contexts, size, bits) {
    if (bits > 4) return grouped(contexts, size, 256 << bits, true)
    return grouped(contexts, 16, 4096, true).map((pairs) => [
      ...pairs.map((pair) => pair & 15),
      ...pairs.map((pair) => pair >> 4),
    ])
  }
  return { plane, grouped, codes }
}

function slotsOf(shares) {
  const present = shares.filter(Boolean)
  const sum = total(present)
  const isRare = (share) => share * (4096 - present.length) < sum
  const common = present.filter((share) => !isRare(share))
  const remaining = 4096 - (present.length - common.length)
  const upTo = (running) => Math.floor((remaining * running) / total(common))
  const slots = []
  let running = 0
  for (const [symbol, share] of shares.entries()) {
    if (share === 0) continue
    const frequency = isRare(share) ? 1 : -upTo(running) + upTo((running += share))
    slots.push(...Array(frequency).fill({ symbol, frequency, start: slots.length }))
  }
  return slots
}

const rotateRight = (bits) => (bits >> 1) | ((bits & 1) << 15)
const halves = (high, low) => high.map((byte, index) => rotateRight((byte << 8) | low[index]))
const twoBytes = (bits) => [bits & 255, bits >> 8]
const magnitude = (bits) => (bits & 0x7c00 ? (1024 + (bits & 1023)) * 2 ** (((bits >> 10) & 31) - 1) : bits & 1023)
const nibbles = (low, high) => low.map((code, index) => (code & 15) | ((high[index] & 15) << 4))

function stretches(steps, classes) {
  const levels = [...new Int32Array(Float32Array.from(steps, (step) => Math.max(1, step)).buffer)].map(
    (bits) => bits >> 13,
  )
  let usual = levels[0]
  return levels.map((level) => {
    const result = Math.min(classes - 1, Math.max(0, ((level - usual) >> 8) + classes / 2))
    usual += (level - usual) >> 4
    return result
  })
}

function decodeChunk(layout, n, reader) {
  const { plane } = reader
  if (layout === 0) return plane(n)
  if (layout === 2) return halves(plane(n), plane(n)).flatMap(twoBytes)
  if (layout === 9) return decodeQ6(n, reader)
  if (layout >= 7) return decodeK(n, reader, layout - 3)
  if (layout >= 4) return decodeBlocks(n, reader, [4, 5, 8][layout - 4])
  const [lead, rest, byte1, byte0] = list(BLOCK_BYTES[layout], () => plane(n))
  return lead.flatMap((symbol, at) => {
    const r = (rest[at] & 63) | (symbol << 6) | ((rest[at] >> 6) << 14)
    return [...(byte0 ? [byte0[at], byte1[at]] : []), ...twoBytes(rotateRight((r + 72 * 256) % 65_536))]
  })
}

function decodeBlocks(n, { plane, grouped, codes }, bits) {
  const high = plane(n)
  const d = halves(
    high,
    grouped(
      high.map((byte) => byte & 7),
      1,
      512,
    ).flat(),
  )
  return codes(stretches(d.map(magnitude), 16), 32, bits).flatMap((group, block) => {
    const fifth = bits === 5 ? list(4, (byte) => total(list(8, (bit) => (group[8 * byte + bit] >> 4) << bit))) : []
    return [...twoBytes(d[block]), ...fifth, ...(bits === 8 ? group : nibbles(group.slice(0, 16), group.slice(16)))]
  })
}

function decodeK(n, { plane, grouped, codes }, bits) {
  const d = halves(plane(n), plane(n))
  const dmin = halves(plane(n), plane(n))
  const scales = plane(8 * n)
  const minimums = grouped(
    scales.map((scale) => scale >> 3),
    1,
    1024,
  ).flat()
  const steps = scales.map((scale, sub) => magnitude(d[sub >> 3]) * scale)
  const contexts = stretches(steps, 8).map((stretch, sub) => {
    const zero = Math.fround(((6 - bits) * magnitude(dmin[sub >> 3]) * minimums[sub]) / Math.max(1, steps[sub]))
    return 8 * Math.floor(Math.min(31, zero)) + stretch
  })
  const groups = codes(contexts, 32, bits)
  return list(n, (block) => {
    const [scale, minimum, subs] = [scales, minimums, groups].map((all) => all.slice(8 * block, 8 * block + 8))
    return [
      twoBytes(d[block]),
      twoBytes(dmin[block]),
      [scale, minimum].flatMap((values) => list(4, (at) => values[at] | ((values[at + 4] >> 4) << 6))),
      nibbles(scale.slice(4), minimum.slice(4)),
      bits === 5 ? list(32, (at) => total(subs.map((sub, bit) => (sub[at] >> 4) << bit))) : [],
      list(4, (pair) => nibbles(subs[2 * pair], subs[2 * pair + 1])),
    ]
  }).flat(3)
}

function decodeQ6(n, { plane, codes }) {
  const d = halves(plane(n), plane(n))
  const scales = plane(16 * n)
  const steps = scales.map((scale, sub) => magnitude(d[sub >> 4]) * Math.abs((scale << 24) >> 24))
  const all = codes(stretches(steps, 16), 16, 6).flat()
  return list(n, (block) => {
    const parts = list(2, (half) => all.slice(256 * block + 128 * half, 256 * block + 128 * half + 128))
    return [
      parts.map((part) => nibbles(part.slice(0, 64), part.slice(64))),
      parts.map((part) => list(32, (at) => total(list(4, (pair) => (part[at + 32 * pair] >> 4) << (2 * pair))))),
      scales.slice(16 * block, 16 * block + 16),
      twoBytes(d[block]),
    ]
  }).flat(3)
}
