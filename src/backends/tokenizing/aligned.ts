/** Text on its way to tokens. Each of its UTF-16 units has the bounds of the character that it came from. */
export interface Aligned {
  text: string
  starts: number[]
  ends: number[]
}

export function align(text: string): Aligned {
  const aligned: Aligned = { text, starts: [], ends: [] }
  for (const { length } of text) {
    const start = aligned.starts.length
    for (let unit = 0; unit < length; unit++) {
      aligned.starts.push(start)
      aligned.ends.push(start + length)
    }
  }
  return aligned
}

export function part({ text, starts, ends }: Aligned, start: number, end?: number): Aligned {
  return { text: text.slice(start, end), starts: starts.slice(start, end), ends: ends.slice(start, end) }
}

export type Edit = [at: number, old: string, now: string]

/** A replacement's characters come from the old ones in turn, and any more from the last, as in the Rust library. */
export function edited(source: Aligned, edits: Iterable<Edit>): Aligned {
  const result: Aligned = { text: '', starts: [], ends: [] }
  const take = (unit: number): void => {
    result.starts.push(source.starts[unit] ?? 0)
    result.ends.push(source.ends[unit] ?? 0)
  }
  let done = 0
  const keepUntil = (end: number): void => {
    result.text += source.text.slice(done, end)
    while (done < end) take(done++)
  }
  for (const [at, old, now] of edits) {
    if (old === now) continue
    keepUntil(at)
    done += old.length
    result.text += now
    let from = at
    for (const { length } of now) {
      for (let unit = 0; unit < length; unit++) take(from)
      const next = from + (source.text.codePointAt(from)! > 0xffff ? 2 : 1)
      if (next < done) from = next
    }
  }
  keepUntil(source.text.length)
  return result
}

export function replaced(source: Aligned, pattern: RegExp, by: string | ((old: string) => string)): Aligned {
  const toEdit = ({ index, 0: old }: RegExpExecArray): Edit => [index, old, typeof by === 'string' ? by : by(old)]
  return edited(source, Array.from(source.text.matchAll(pattern), toEdit))
}

export function prefixed(source: Aligned, prefix: string): Aligned {
  return source.text ? edited(source, [[0, '', prefix]]) : source
}
