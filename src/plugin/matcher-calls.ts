import jsTokens from 'js-tokens'
import { MATCHER_NAMES, sourceWithMatchers } from '../matchers/names.ts'

interface Location {
  line: number
  column: number
}

const NAMES = new Set<string>(MATCHER_NAMES)
const BLANK = /^(WhiteSpace|LineTerminatorSequence|\w+Comment)$/

/**
 * Tells whether the test declared at a place in a file has one of our matchers in its body. A test that was skipped, or
 * that returned early, leaves no record, so only its source shows that it is a gate.
 */
export function matcherFinder(path: string): (location: Location | undefined) => boolean {
  let source: string | undefined
  // The rows of `test.each` share a place.
  const known = new Map<string, boolean>()
  return (location) => {
    if (!location) return false
    source ??= sourceWithMatchers(path)
    const key = `${location.line}:${location.column}`
    if (source && !known.has(key)) known.set(key, callsMatcher(textFrom(source, location)))
    return known.get(key) ?? false
  }
}

function textFrom(source: string, { line, column }: Location): string {
  const lines = source.split('\n').slice(line - 1)
  return lines.join('\n').slice(Math.max(0, column - 1))
}

/** Reads one chain of calls, such as `test.each(rows)(name, body)`, and no further. */
function callsMatcher(text: string): boolean {
  let depth = 0
  let called = false
  const before: string[] = []
  for (const { type, value } of jsTokens(text)) {
    if (BLANK.test(type)) continue
    const previous = before.at(-1)
    if (called && depth === 0 && value !== '(' && value !== '.' && previous !== '.') return false
    // `expect.toX()` and `expect.not.toX()` are asymmetric matchers, which leave no record even when they run.
    const asymmetric = before.at(before.at(-2) === 'not' ? -4 : -2) === 'expect'
    if (NAMES.has(value) && previous === '.' && !asymmetric) return true
    if (value === '(') depth++
    if (value === ')' && depth > 0) called = --depth === 0 || called
    before.push(value)
  }
  return false
}
