// A test that was skipped, returned early or was never declared leaves no record, so only its source shows that it is a gate.
import jsTokens from 'js-tokens'
import { MATCHER_NAMES, sourceWithGates, SUITE_NAMES } from '../matchers/names.ts'

interface Location {
  line: number
  column: number
}

interface Token extends Location {
  type: string
  value: string
}

/** A `test.each` or its like, with a gate in its body. */
export interface GateTable {
  title: string
  from: number
  to: number
}

const MATCHERS = new Set(MATCHER_NAMES)
const BLANK = /^(WhiteSpace|LineTerminatorSequence|\w+Comment)$/
const DECLARERS = new Set(['test', 'it', 'describe', 'suite'])

/** What a test file's source says of its gates. It is read when first asked. */
export class SourceScan {
  readonly #path: string
  #read: Token[] | undefined

  constructor(path: string) {
    this.#path = path
  }

  /** Whether the test declared at this place has one of our matchers in its body. */
  callsMatcher(location: Location | undefined): boolean {
    return this.#chainAt(location).some(isMatcher)
  }

  /** Whether it has one after an `await` in `forEach(async ...)`, which waits for nothing. */
  abandonsMatcher(location: Location | undefined): boolean {
    const chain = this.#chainAt(location)
    return chain.some(({ value }, at) => {
      if (value !== 'forEach' || chain[at + 2]?.value !== 'async') return false
      const body = chainFrom(chain, at, 1)
      const firstAwait = body.findIndex((token) => token.value === 'await')
      return firstAwait >= 0 && body.slice(firstAwait).some(isMatcher)
    })
  }

  tables(): GateTable[] {
    const tokens = this.#tokens()
    return tokens.flatMap(({ value, line }, at) => {
      if (!DECLARERS.has(value) || tokens[at - 1]?.value === '.' || tokens[at + 1]?.value !== '.') return []
      const chain = chainFrom(tokens, at)
      const each = outermost(chain).find((index) => ['each', 'for'].includes(chain[index]!.value))
      const hasGate = chain.some((token, index) => isMatcher(token, index, chain) || SUITE_NAMES.includes(token.value))
      if (each === undefined || !hasGate) return []
      const title = chain[each + chainFrom(chain, each, 1).length + 1]
      const quoted = title && /^(StringLiteral|NoSubstitutionTemplate)$/.test(title.type)
      return {
        title: quoted ? title.value.slice(1, -1) : `the table on line ${line}`,
        from: line,
        to: chain.at(-1)!.line,
      }
    })
  }

  #chainAt(location: Location | undefined): Token[] {
    if (!location) return []
    const tokens = this.#tokens()
    const { line, column } = location
    const start = tokens.findIndex(
      (one) => one.line > line || (one.line === line && one.column + one.value.length > column),
    )
    return start < 0 ? [] : chainFrom(tokens, start)
  }

  #tokens(): Token[] {
    return (this.#read ??= [...tokensOf(sourceWithGates(this.#path))])
  }
}

function* tokensOf(source: string): Generator<Token> {
  let [line, column] = [1, 1]
  for (const { type, value } of jsTokens(source)) {
    if (!BLANK.test(type)) yield { type, value, line, column }
    const lines = value.split('\n')
    line += lines.length - 1
    column = (lines.length > 1 ? 1 : column) + lines.at(-1)!.length
  }
}

/** One chain of calls, such as `test.each(rows)(name, body)`, or its first few calls. */
function chainFrom(tokens: Token[], start: number, maxCalls = Infinity): Token[] {
  let [depth, calls, at] = [0, 0, start]
  for (; at < tokens.length && calls < maxCalls; at++) {
    const { value } = tokens[at]!
    if (calls > 0 && depth === 0 && value !== '(' && value !== '.' && tokens[at - 1]!.value !== '.') break
    if (value === '(') depth++
    if (value === ')' && depth > 0 && --depth === 0) calls++
  }
  return tokens.slice(start, at)
}

/** The places of a chain's tokens that are outside all of its brackets. */
function outermost(chain: Token[]): number[] {
  let depth = 0
  return chain.flatMap(({ value }, at) => ((depth += Number(value === '(') - Number(value === ')')) === 0 ? at : []))
}

// `expect.toX()` and `expect.not.toX()` are asymmetric matchers, which leave no record even when they run.
function isMatcher({ value }: Token, at: number, tokens: Token[]): boolean {
  const before = (count: number): string | undefined => tokens[at - count]?.value
  return MATCHERS.has(value) && before(1) === '.' && before(before(2) === 'not' ? 4 : 2) !== 'expect'
}
